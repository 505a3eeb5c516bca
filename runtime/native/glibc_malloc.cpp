#include <bit>
#include <map>

#include "runtime/native/allocators.h"

namespace jdump::runtime {

Allocator summarizeGlibc(const MallocChunks& chunks, const ResidentPages& resident) {
  using State = MallocChunks::State;
  Allocator allocator{"glibc"};
  std::array<BlockSizes, 65> sizes{};
  std::map<Address, std::uint64_t> freeByArena;
  for (const MallocChunks::Heap& heap : chunks.heaps()) {
    std::uint64_t free = 0;
    for (ChunkId id = heap.first; chunks.stateOf(id) != State::End; ++id) {
      const spi::AddressRange range = chunks.rangeOf(id);
      if (chunks.stateOf(id) == State::InUse) {
        BlockSizes& like = sizes.at(std::bit_width(range.size() - 1));
        like = {std::bit_ceil(range.size()), like.count + 1, like.bytes + range.size()};
        allocator.usedBytes += range.size();
        continue;
      }
      // The pages at its ends have headers, and so are resident.
      const spi::AddressRange pages{
          spi::alignUp(range.begin + 3 * MallocChunks::kHeaderSize, spi::kPageSize),
          range.end & ~(spi::kPageSize - 1)};
      const bool hasPages = pages.begin < pages.end;
      const std::uint64_t trimmable = hasPages ? resident.bytesIn(pages) : 0;
      free += range.size() - (hasPages ? pages.size() : 0) + trimmable;
      allocator.trimmableBytes += trimmable;
    }
    if (heap.region.kind != MallocRegion::Kind::Mapped) freeByArena[heap.region.arena] += free;
    allocator.freeResidentBytes += free;
  }
  allocator.arenas = freeByArena.size();
  const std::uint64_t average =
      allocator.freeResidentBytes / std::max<std::size_t>(allocator.arenas, 20);
  for (const auto& entry : freeByArena) {
    if (2 * entry.second > average) ++allocator.arenasWithFree;
  }
  std::ranges::copy_if(sizes, std::back_inserter(allocator.sizes),
                       [](const BlockSizes& each) { return each.count != 0; });
  return allocator;
}

}  // namespace jdump::runtime
