#include "runtime/native/malloc_regions.h"

#include "runtime/native/modules.h"

namespace jdump::runtime {
namespace {

using RegionKind = MallocRegion::Kind;

// An arena's heap begins with the arena's address, the heap before, and its size. The arena lies in
// its first heap. A large block begins with 0, and with its size and a flag.
std::optional<MallocRegion> regionAt(const spi::Memory& memory, spi::AddressRange range) {
  constexpr std::uint64_t kIsMapped = 2;
  const auto word = [&](std::int64_t index) {
    return memory.tryWord(spi::plusWords(range.begin, index)).value_or(0);
  };
  const auto ofSize = [&](RegionKind kind, std::uint64_t size) -> std::optional<MallocRegion> {
    if (size == 0 || size % spi::kPageSize != 0 || size > range.size()) return std::nullopt;
    return MallocRegion{kind, {range.begin, range.begin + size}, word(0)};
  };
  const Address arena = word(0);
  if (arena == 0) {
    // From 2.43 that size leaves out the header.
    const std::uint64_t size = word(1) - kIsMapped;
    return ofSize(RegionKind::Mapped,
                  size % spi::kPageSize == 0 ? size : size + 2 * spi::kWordSize);
  }
  const bool isHeap = range.begin % kLargestMallocHeap == 0 &&
                      arena % kLargestMallocHeap < spi::kPageSize &&
                      word(1) % kLargestMallocHeap == 0 && word(2) <= kLargestMallocHeap;
  return isHeap ? ofSize(RegionKind::ArenaHeap, word(2)) : std::nullopt;
}

Address programBreakOf(const spi::Process& process) {
  const spi::Module* library = findModule(process, {"libc.", "libc-"});
  const auto variable = library != nullptr
                            ? spi::probe([&] { return library->exportedSymbol("__curbrk"); })
                            : std::nullopt;
  return variable ? process.memory().unrecorded().tryWord(*variable).value_or(0) : 0;
}

void findInRange(const spi::Memory& memory, spi::AddressRange range, const ResidentPages* resident,
                 std::vector<MallocRegion>& regions) {
  Address next = spi::alignUp(range.begin, spi::kPageSize);
  const auto tryUpTo = [&](Address end, Address step) {
    while (next < end) {
      const auto region = regionAt(memory, {next, range.end});
      if (region) regions.push_back(*region);
      next = region ? region->range.end : spi::alignUp(next + 1, step);
    }
  };
  if (resident == nullptr) return tryUpTo(range.end, kLargestMallocHeap);
  if (!resident->isQuick()) return tryUpTo(range.end, spi::kPageSize);
  resident->forEachIn(range, [&](spi::AddressRange part) {
    next = std::max(next, spi::alignUp(part.begin, spi::kPageSize));
    tryUpTo(part.end, spi::kPageSize);
  });
}

}  // namespace

std::vector<MallocRegion> findMallocRegions(const spi::Process& process,
                                            std::span<const spi::AddressRange> ranges,
                                            const ResidentPages* resident) {
  if (findModule(process, {"libjemalloc", "libtcmalloc", "libmimalloc"}) != nullptr) return {};
  const Address programBreak = programBreakOf(process);
  std::vector<MallocRegion> regions;
  for (auto each = ranges.begin(); each != ranges.end();) {
    // Advice to the kernel, such as for huge pages, may have split a mapping.
    spi::AddressRange range = *each++;
    for (; each != ranges.end() && each->begin == range.end && !range.contains(programBreak - 1) &&
           resident != nullptr;
         ++each) {
      range.end = each->end;
    }
    if (range.contains(programBreak - 1)) {
      regions.push_back({RegionKind::MainHeap, {range.begin, programBreak}});
    } else {
      findInRange(process.memory().unrecorded(), range, resident, regions);
    }
  }
  // Data that only looks like a large block must not pass for one.
  const auto isMapped = [](const MallocRegion& each) { return each.kind == RegionKind::Mapped; };
  return std::ranges::all_of(regions, isMapped) ? std::vector<MallocRegion>() : regions;
}

}  // namespace jdump::runtime
