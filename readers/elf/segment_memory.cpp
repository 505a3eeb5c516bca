#include "readers/elf/segment_memory.h"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>
#include <cstring>

#include "readers/files/mapped_file.h"

namespace jdump::readers {

SegmentMemory::SegmentMemory(elf::Bytes file, const std::vector<elf::Segment>& segments,
                             const spi::Memory* elsewhere)
    : elsewhere_(elsewhere) {
  for (const elf::Segment& segment : segments) {
    const spi::AddressRange range{segment.address, segment.address + segment.memorySize};
    if (segment.type != llvm::ELF::PT_LOAD || range.end <= range.begin) continue;
    const std::uint64_t dumped = std::min(segment.fileSize, segment.memorySize);
    extents_.push_back({range, dumped, clip(file, segment.offset, dumped), segment.writable});
  }
  std::sort(extents_.begin(), extents_.end(),
            [](const Extent& a, const Extent& b) { return a.range.begin < b.range.begin; });
}

std::vector<spi::AddressRange> SegmentMemory::held(Which which) const {
  std::vector<spi::AddressRange> ranges;
  for (const Extent& extent : extents_) {
    const std::uint64_t size = elsewhere_ != nullptr ? extent.dumpedSize : extent.bytes.size();
    if (size != 0 && (which == Which::All || extent.isWritable))
      ranges.push_back({extent.range.begin, extent.range.begin + size});
  }
  return ranges;
}

void SegmentMemory::fillWithZerosIfEmpty(Address inside) {
  for (Extent& extent : extents_) {
    if (extent.range.contains(inside) && extent.dumpedSize == 0) extent.isZeros = true;
  }
}

const SegmentMemory::Extent* SegmentMemory::find(Address address) const {
  if (recent_ != nullptr && recent_->range.contains(address)) return recent_;
  const auto above = std::partition_point(
      extents_.begin(), extents_.end(), [&](const Extent& e) { return e.range.begin <= address; });
  if (above == extents_.begin() || !std::prev(above)->range.contains(address)) return nullptr;
  return recent_ = &*std::prev(above);
}

std::span<const std::byte> SegmentMemory::lend(Address address) const {
  if (elsewhere_ != nullptr) return elsewhere_->lend(address);
  const Extent* extent = find(address);
  return extent != nullptr ? clip(extent->bytes, address - extent->range.begin, UINT64_MAX)
                           : elf::Bytes();
}

std::optional<spi::Fault> SegmentMemory::tryRead(Address address, std::span<std::byte> out) const {
  if (elsewhere_ != nullptr) return elsewhere_->tryRead(address, out);
  while (!out.empty()) {
    const Extent* extent = find(address);
    if (extent == nullptr) return spi::Fault{address, spi::FaultCause::Unmapped};
    const std::uint64_t offset = address - extent->range.begin;
    const elf::Bytes held = clip(extent->bytes, offset, out.size());
    std::size_t count = held.size();
    if (extent->isZeros) {
      count = std::min(out.size(), extent->range.end - address);
      std::memset(out.data(), 0, count);
    } else if (held.empty()) {
      const bool wasDumped = offset < extent->dumpedSize;
      return spi::Fault{address, wasDumped ? spi::FaultCause::CutOff : spi::FaultCause::NotDumped};
    } else {
      std::memcpy(out.data(), held.data(), count);
    }
    out = out.subspan(count);
    address += count;
  }
  return std::nullopt;
}

}  // namespace jdump::readers
