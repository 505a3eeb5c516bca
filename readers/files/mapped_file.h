#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "spi/memory.h"

namespace jdump::readers {

/// Owns a file descriptor, and closes it.
class Descriptor {
 public:
  /// Takes what open() or the like returned. Throws Failure, with the bare cause, for -1.
  explicit Descriptor(int number);
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;
  ~Descriptor();

  int number() const { return number_; }

 private:
  int number_;
};

/// A regular file, mapped read-only.
class MappedFile {
 public:
  /// These throw Failure, whose message is the bare cause.
  explicit MappedFile(const std::filesystem::path& path);
  explicit MappedFile(const Descriptor& file);
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  std::span<const std::byte> bytes() const { return bytes_; }
  /// The ranges of offsets that are no holes. None unless the file is sparse.
  std::optional<std::vector<spi::AddressRange>> rangesWithData() const;

 private:
  std::span<std::byte> bytes_;
  /// It is kept open only if it is sparse.
  std::optional<Descriptor> sparseFile_;
};

/// The part of [offset, offset + size) that lies within `bytes`.
std::span<const std::byte> clip(std::span<const std::byte> bytes, std::uint64_t offset,
                                std::uint64_t size);

}  // namespace jdump::readers
