#pragma once

#include <vector>

#include "readers/elf/elf.h"
#include "spi/memory.h"

namespace jdump::readers {

/// The memory that a core's own segments hold.
class SegmentMemory final : public spi::Memory {
 public:
  enum class Which { All, Writable };

  /// If `elsewhere` is not null, it has the segments' bytes in the place of the file.
  SegmentMemory(elf::Bytes file, const std::vector<elf::Segment>& segments,
                const spi::Memory* elsewhere = nullptr);

  std::optional<spi::Fault> tryRead(Address address, std::span<std::byte> out) const override;
  std::span<const std::byte> lend(Address address) const override;
  std::vector<spi::AddressRange> held(Which which = Which::All) const;
  /// Makes the segment at that address read as zeros, if none of it was dumped.
  void fillWithZerosIfEmpty(Address inside);

 private:
  struct Extent {
    spi::AddressRange range;
    /// How much the core claims to hold, and how much it does.
    std::uint64_t dumpedSize = 0;
    elf::Bytes bytes;
    bool isWritable = false;
    bool isZeros = false;
  };

  const Extent* find(Address address) const;

  const spi::Memory* elsewhere_;
  std::vector<Extent> extents_;
  mutable const Extent* recent_ = nullptr;
};

}  // namespace jdump::readers
