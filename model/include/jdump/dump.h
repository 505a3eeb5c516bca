#pragma once

#include <memory>
#include <optional>
#include <span>

#include "jdump/crash.h"
#include "jdump/image.h"
#include "jdump/java_runtime.h"
#include "jdump/result.h"

namespace jdump {

namespace backend {
struct Dump;
}

enum class DumpKind {
  Core,
  ErrorLog,  ///< HotSpot's hs_err file.
  Javacore,  ///< OpenJ9's javacore file.
};

/// What a slim core holds besides threads, stacks and monitors.
struct SlimDetail final {
  bool locals = false;
  /// For JavaRuntime::ownedSynchronizers().
  bool locks = false;
};

/// Owns all that was read from one file; copies share it. It is for one thread at a time,
/// while different dumps share nothing.
class Dump final {
 public:
  explicit Dump(std::shared_ptr<const backend::Dump> dump) : dump_(std::move(dump)) {}

  DumpKind kind() const;
  /// In ISO 8601: when a log says that it was written, or else when the file was.
  const std::optional<std::string>& time() const;
  /// None unless it is a slim core.
  std::optional<SlimDetail> slimDetail() const;
  std::optional<Image> image() const;
  /// None for a snapshot of a process that was not failing.
  const std::optional<Crash>& crash() const;
  /// The threads that are not Java's, or all if there is no runtime.
  std::span<const JavaThread> nativeThreads() const;
  Result<JavaRuntime> runtime() const;
  /// What is missing or damaged in the dump as a whole.
  std::span<const Problem> problems() const;

 private:
  std::shared_ptr<const backend::Dump> dump_;
};

}  // namespace jdump
