#include "runtime/heap/memory_areas.h"

#include "javalib/jdk/direct_blocks.h"
#include "javalib/jdk/heap_roles.h"
#include "runtime/native/glibc.h"

namespace jdump::runtime {
namespace {

using AreaKind = MemoryArea::Kind;

std::vector<spi::AddressRange> findStacks(const spi::Process& process,
                                          std::span<const spi::AddressRange> ranges,
                                          std::span<const JavaThread> threads) {
  std::map<Address, Address> ends;
  // A stack begins with its mapping, above a guard. Another mapping may have merged with its end.
  const auto add = [&](Address inside, Address end) {
    const auto range = std::ranges::upper_bound(ranges, inside, {}, &spi::AddressRange::end);
    if (range == ranges.end() || !range->contains(inside)) return;
    ends.emplace(range->begin,
                 end > inside && end < range->end ? spi::alignUp(end, spi::kPageSize) : range->end);
  };
  for (const ImageThread& thread : process.facts().threads) {
    if (const auto sp = process.topFrame(thread).registers.at(process.architecture().sp))
      add(*sp, pthreadRecordOf(process, thread).end);
  }
  // A core that the VM made from a child of its own has the registers of only one thread.
  for (const JavaThread thread : threads) {
    if (thread.isVirtual() || thread.imageThread() || thread.stackSections().size() < 2) continue;
    const StackSection native = thread.stackSections().front();
    add(native.base + native.size - 1, native.base + native.size);
  }
  std::vector<spi::AddressRange> stacks;
  stacks.reserve(ends.size());
  for (const auto& [begin, end] : ends) {
    stacks.push_back({begin, end});
  }
  return stacks;
}

std::vector<spi::AddressRange> rangesOf(std::span<const MallocRegion> regions) {
  std::vector<spi::AddressRange> ranges;
  for (const MallocRegion& region : regions) {
    ranges.push_back(region.range);
  }
  return ranges;
}

/// Takes up to `wanted` from the bytes, and returns what it took.
std::uint64_t take(std::uint64_t& bytes, std::uint64_t wanted) {
  const std::uint64_t taken = std::min(bytes, wanted);
  bytes -= taken;
  return taken;
}

}  // namespace

MemoryMap::MemoryMap(const spi::Process& process, const spi::Jvm& jvm, const spi::VmMemory& ofVm,
                     std::span<const JavaThread> threads)
    : resident(process),
      ranges(process, jvm),
      stacks(findStacks(process, ranges.outside, threads)) {
  const std::vector<spi::AddressRange> rest = without(ranges.outside, stacks);
  other = without(rest, ofVm.codeRanges);
  code = without(rest, other);
  malloc = findMallocRegions(process, other, &resident);
  other = without(other, rangesOf(malloc));
}

void addCountedAreas(const spi::Jvm& jvm, spi::VmMemory ofVm, spi::Gaps& gaps, MemoryUse& use) {
  const auto heap = jvm.health().heap;
  const ReachableHeap reached = use.reachable.value_or(ReachableHeap());
  const std::uint64_t traced = reached.liveBytes + reached.softBytes + reached.weakBytes;
  // Some collectors count what is used only after a collection.
  if (heap || use.reachable)
    use.areas.push_back({AreaKind::JavaHeap, std::max(heap ? heap->usedBytes : 0, traced),
                         jvm.describe().maxHeapBytes, !heap || !heap->isCurrent});
  for (MemoryArea& area : ofVm.areas) {
    for (const LoaderGroup& group : use.loaders) {
      if (area.kind == AreaKind::Metaspace) area.count = area.count.value_or(0) + group.classes;
    }
    use.areas.push_back(area);
  }
  use.tracked = std::move(ofVm.tracked);
  std::ranges::stable_sort(use.tracked, std::greater(), &TrackedMemory::bytes);
  std::uint64_t mapped = reached.mappedBytes;
  gaps.readDetail("the size of the direct buffers", [&] {
    jvm.heapLayout().requireTraceable();
    mapped = std::max(mapped, javalib::mappedBytesOf(jvm.heap()));
    if (const auto direct = javalib::directMemoryOf(jvm.heap()))
      use.areas.push_back(
          {AreaKind::Direct, direct->use.usedBytes, direct->use.maxBytes, false, direct->buffers});
  });
  if (mapped != 0) use.areas.push_back({AreaKind::Mapped, mapped});
}

// Direct buffers come from malloc(). Only glibc's is known by its addresses, and Metaspace only by
// its size, so those are taken out of the rest.
void addResidentSizes(const spi::Process& process, const spi::Jvm& jvm, const MemoryMap& map,
                      spi::Gaps& gaps, MemoryUse& use) {
  const ResidentPages& resident = map.resident;
  std::uint64_t rest = resident.bytesIn(map.other);
  std::uint64_t inMalloc = resident.bytesIn(rangesOf(map.malloc));
  if (use.allocator && map.malloc.empty())
    inMalloc = take(rest, use.allocator->usedBytes + use.allocator->freeResidentBytes);
  for (MemoryArea& area : use.areas) {
    if (area.kind == AreaKind::JavaHeap)
      area.residentBytes = residentHeapOf(map.ranges, resident, jvm);
    if (area.kind == AreaKind::Code) area.residentBytes = resident.bytesIn(map.code);
    if (area.kind == AreaKind::Metaspace) area.residentBytes = take(rest, area.usedBytes);
    if (area.kind != AreaKind::Direct) continue;
    const auto bytes = gaps.readDetail("where the direct buffers lie", [&] {
      return resident.bytesIn(javalib::directBlocksOf(jvm.heap()));
    });
    area.residentBytes = take(use.allocator ? inMalloc : rest, bytes.value_or(area.usedBytes));
  }
  const auto add = [&](AreaKind kind, std::uint64_t bytes, std::optional<std::uint64_t> count) {
    use.areas.push_back({kind, bytes, std::nullopt, true, count, bytes});
  };
  add(AreaKind::Stacks, resident.bytesIn(map.stacks), map.stacks.size());
  if (use.allocator)
    add(AreaKind::Malloc, inMalloc,
        use.allocator->arenas != 0 ? std::optional(use.allocator->arenas) : std::nullopt);
  add(AreaKind::Files, residentFilesOf(process), std::nullopt);

  std::uint64_t named = 0;
  for (const MemoryArea& area : use.areas) {
    named += area.residentBytes.value_or(0);
  }
  // The kernel's figure is from just before the capture, and leaves out what is swapped.
  ProcessSize& size = use.process.emplace(knownSizeOf(process, jvm));
  size.residentBytes = size.isEstimate ? named + rest : std::max(size.residentBytes, named);
  add(AreaKind::Other, size.residentBytes - named, std::nullopt);
}

}  // namespace jdump::runtime
