#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

namespace jdump::readers {

/// A regular file, mapped read-only.
class MappedFile {
 public:
  /// Throws Failure, whose message is the bare cause.
  explicit MappedFile(const std::filesystem::path& path);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

/// The part of [offset, offset + size) that lies within `bytes`.
std::span<const std::byte> clip(std::span<const std::byte> bytes, std::uint64_t offset,
                                std::uint64_t size);

}  // namespace jdump::readers
