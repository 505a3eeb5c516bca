// jemalloc has a record for each extent of pages, and a radix tree that leads from a page to its
// record. Neither has a symbol, but each vouches for the other.
#include <map>
#include <set>

#include "runtime/native/allocators.h"

namespace jdump::runtime {
namespace {

struct Extent {
  enum State : std::uint64_t { Active, Dirty, Muzzy };

  std::uint64_t state() const { return bits >> 17 & 7; }
  std::uint64_t sizeClass() const { return bits >> 20 & 0xff; }
  /// Whether it is cut into small blocks, and how many of those are free.
  bool isSlab() const { return (bits >> 12 & 1) != 0; }
  std::uint64_t freeBlocks() const { return bits >> 28 & 0x3ff; }

  std::uint64_t bits = 0;
  spi::AddressRange range;
};

/// 8, then steps of 16 up to 64, and from there four classes for each power of two.
std::uint64_t blockSizeOf(std::uint64_t sizeClass) {
  if (sizeClass <= 4) return std::max<std::uint64_t>(8, 16 * sizeClass);
  return (5 + (sizeClass - 5) % 4) << std::min<std::uint64_t>(4 + (sizeClass - 5) / 4, 40);
}

/// A leaf has a word for each page of a gigabyte: the record's address, with the size class above
/// it and the state below. Gives the extents by where their leaves would begin.
std::map<Address, std::map<Address, Extent>> findExtents(const spi::Memory& memory,
                                                         std::span<const spi::AddressRange> ranges,
                                                         const ResidentPages& resident) {
  constexpr Address kRecordBits = 0xffff'ffff'ff80;
  constexpr std::uint64_t kSizeClasses = 232;
  constexpr std::uint64_t kPagesInLeaf = 1 << 18;
  const spi::AddressRange all{ranges.front().begin, ranges.back().end};
  std::map<Address, std::map<Address, Extent>> byLeaf;
  const auto tryEntry = [&](std::uint64_t entry, Address at) {
    const Address record = entry & kRecordBits;
    if (entry >> 48 > kSizeClasses || (entry & 0x60) != 0 || !all.contains(record)) return;
    const Address page = memory.tryWord(record + 8).value_or(0) & ~(spi::kPageSize - 1);
    const std::uint64_t size = memory.tryWord(record + 16).value_or(0) & ~(spi::kPageSize - 1);
    const Extent extent{memory.tryWord(record).value_or(0), {page, page + size}};
    if (page == 0 || size == 0 || size > all.size() || extent.state() != (entry >> 2 & 7) ||
        extent.isSlab() != ((entry & 1) != 0) ||
        (extent.state() == Extent::Active && extent.sizeClass() != entry >> 48))
      return;
    byLeaf[at - page / spi::kPageSize % kPagesInLeaf * spi::kWordSize].emplace(page, extent);
  };
  for (const spi::AddressRange& range : ranges) {
    resident.forEachIn(range, [&](spi::AddressRange part) { forEachWord(memory, part, tryEntry); });
  }
  return byLeaf;
}

}  // namespace

Allocator summarizeJemalloc(const spi::Process& process, std::span<const spi::AddressRange> ranges,
                            const ResidentPages& resident) {
  // An extent's later pages lead to its record too, and so to a place where no leaf begins.
  constexpr Address kLeafAlignment = 64;
  Allocator allocator{"jemalloc"};
  std::set<Address> counted;
  if (ranges.empty()) spi::unavailable("the core has none of jemalloc's memory");
  for (const auto& [leaf, extents] : findExtents(process.memory().unrecorded(), ranges, resident)) {
    if (leaf % kLeafAlignment != 0) continue;
    for (const auto& [page, extent] : extents) {
      if (extent.state() > Extent::Muzzy || !counted.insert(page).second) continue;
      const std::uint64_t size = extent.range.size();
      if (extent.state() != Extent::Active) {
        allocator.freeResidentBytes += resident.bytesIn(extent.range);
        continue;
      }
      const std::uint64_t block = blockSizeOf(extent.sizeClass());
      const std::uint64_t free = extent.isSlab() ? std::min(size, extent.freeBlocks() * block) : 0;
      allocator.usedBytes += extent.isSlab() ? size - free : std::min(size, block);
      allocator.freeResidentBytes += free;
    }
  }
  if (allocator.usedBytes < (1 << 20))
    spi::unavailable("this release of jemalloc keeps its records in a way that is not known");
  return allocator;
}

}  // namespace jdump::runtime
