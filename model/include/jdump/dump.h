#pragma once

#include <memory>
#include <optional>
#include <span>

#include "jdump/image.h"
#include "jdump/java_runtime.h"
#include "jdump/result.h"

namespace jdump {

namespace backend {
struct Dump;
}

/// Owns all that was read from one file; copies share it. It is for one thread at a time,
/// while different dumps share nothing.
class Dump final {
 public:
  explicit Dump(std::shared_ptr<const backend::Dump> dump) : dump_(std::move(dump)) {}

  std::optional<Image> image() const;
  Result<JavaRuntime> runtime() const;
  /// What is missing or damaged in the dump as a whole.
  std::span<const Problem> problems() const;

 private:
  std::shared_ptr<const backend::Dump> dump_;
};

}  // namespace jdump
