#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jdump/result.h"

namespace jdump {

namespace backend {
class Image;
struct Access;
}  // namespace backend

struct Register final {
  std::string name;
  std::uint64_t value = 0;
};

/// A thread as the operating system saw it.
struct ImageThread final {
  std::int32_t id = 0;
  std::vector<Register> registers;
  /// The kernel's cores and captures record it, but not for the first thread of the process.
  std::optional<std::chrono::microseconds> cpuTime = {};
  /// For how long it had not run. Only a capture records it.
  std::optional<std::chrono::milliseconds> sinceLastRun = {};
};

/// An executable or shared library that the process had mapped.
struct ImageModule final {
  /// As the process knew it: bytes, which need not be UTF-8.
  std::string path;
  Address base = 0;
  Address end = 0;
};

/// The dumped process. Valid, with all that it returns, while its Dump lives.
class Image final {
 public:
  explicit Image(const backend::Image& image) : image_(&image) {}

  std::string_view architecture() const;
  std::optional<std::int32_t> processId() const;
  /// None unless `watch` captured the process as it exited. Its first thread is then the one that
  /// called exit().
  std::optional<std::int32_t> exitStatus() const;
  /// How much shorter a core is than its own headers say.
  std::uint64_t missingBytes() const;
  bool isTruncated() const;
  /// The CPU time of the whole process. gcore does not record it.
  std::optional<std::chrono::microseconds> cpuTime() const;
  std::span<const ImageThread> threads() const;
  std::span<const ImageModule> modules() const;
  Result<std::vector<std::byte>> read(Address address, std::size_t size) const;

 private:
  friend backend::Access;
  const backend::Image* image_;
};

}  // namespace jdump
