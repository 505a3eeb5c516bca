#include "hotspot/heap_walk.h"

#include <algorithm>
#include <map>

#include "spi/limits.h"

namespace jdump::hotspot {
namespace {

using Spaces = std::vector<spi::AddressRange>;

spi::AddressRange usedPart(const Vm& vm, const std::string& type, Address space) {
  return {vm.tables.member(type + "::_bottom").read(space),
          vm.tables.member(type + "::_top").read(space)};
}

Spaces serialSpaces(const Vm& vm, Address heap) {
  const VmTables& tables = vm.tables;
  const auto generations = tables.findMember("GenCollectedHeap::_gens");
  const Address young = generations ? vm.memory.word(generations->in(heap))
                                    : tables.member("SerialHeap::_young_gen").read(heap);
  const Address old = generations ? vm.memory.word(generations->in(heap) + kWordSize)
                                  : tables.member("SerialHeap::_old_gen").read(heap);
  Spaces spaces;
  for (const Address space :
       {tables.member("DefNewGeneration::_eden_space").read(young),
        tables.member("DefNewGeneration::_from_space").read(young),
        tables.member("DefNewGeneration::_to_space").read(young),
        tables.member({"TenuredGeneration::_the_space", "OneContigSpaceCardGeneration::_the_space"})
            .read(old)}) {
    spaces.push_back(usedPart(vm, "ContiguousSpace", space));
  }
  return spaces;
}

Spaces parallelSpaces(const Vm& vm) {
  const VmTables& tables = vm.tables;
  const Address young = tables.member("ParallelScavengeHeap::_young_gen").read();
  const Address old = tables.member("ParallelScavengeHeap::_old_gen").read();
  Spaces spaces;
  for (const Address space : {tables.member("PSYoungGen::_eden_space").read(young),
                              tables.member("PSYoungGen::_from_space").read(young),
                              tables.member("PSYoungGen::_to_space").read(young),
                              tables.member("PSOldGen::_object_space").read(old)}) {
    spaces.push_back(usedPart(vm, "MutableSpace", space));
  }
  return spaces;
}

Spaces g1Spaces(const Vm& vm, Address heap) {
  const VmTables& tables = vm.tables;
  const std::string type = tables.findSize("G1HeapRegion") ? "G1HeapRegion" : "HeapRegion";
  const Address table =
      tables.member(type + "Manager::_regions").in(tables.member("G1CollectedHeap::_hrm").in(heap));
  const Address regions = tables.member("G1HeapRegionTable::_base").read(table);
  const std::uint64_t count = tables.member("G1HeapRegionTable::_length").read(table);
  if (count > spi::limits::kListLength) spi::corrupt("G1 claims to have {} regions", count);
  Spaces spaces;
  for (std::uint64_t i = 0; i < count; ++i) {
    const Address region = vm.memory.word(regions + i * kWordSize);
    if (region != 0) spaces.push_back(usedPart(vm, type, region));
  }
  return spaces;
}

Spaces usedSpaces(const Vm& vm, const Collector& collector) {
  if (collector.isPausing) spi::unavailable("a collection was under way");
  switch (collector.kind) {
    case Collector::Kind::Serial:
      return serialSpaces(vm, collector.heap);
    case Collector::Kind::Parallel:
      return parallelSpaces(vm);
    case Collector::Kind::G1:
      return g1Spaces(vm, collector.heap);
    case Collector::Kind::Epsilon:
      return {usedPart(vm, "ContiguousSpace",
                       vm.tables.member("EpsilonHeap::_space").read(collector.heap))};
    default:
      spi::unavailable("the heap of {} cannot be walked", collector.name());
  }
}

/// The unused end of each thread's allocation buffer, from where it begins to where it ends.
std::map<Address, Address> allocationGaps(const Threads& threads) {
  const Vm& vm = threads.vm;
  // Room for a filler's header, or for prefetching, is kept past the recorded end.
  constexpr std::uint64_t kFillerWords = 2;
  const std::uint64_t prefetchWords =
      vm.tables
          .member({"ThreadLocalAllocBuffer::_reserve_for_allocation_prefetch",
                   "Abstract_VM_Version::_reserve_for_allocation_prefetch"})
          .read();
  const std::uint64_t reserve =
      spi::alignUp(std::max(prefetchWords, kFillerWords) * kWordSize, threads.heap.alignment());
  const Member buffer = vm.tables.member("Thread::_tlab");
  const Member top = vm.tables.member("ThreadLocalAllocBuffer::_top");
  std::map<Address, Address> gaps;
  for (const Address thread : threads.list.all()) {
    const Address next = top.read(buffer.in(thread));
    if (next != 0) gaps[next] = vm.rules.allocationEnd(buffer.in(thread)) + reserve;
  }
  return gaps;
}

}  // namespace

void walkHeap(const Threads& threads, const ObjectVisitor& visit) {
  const ObjectHeap& heap = threads.heap;
  Spaces spaces = usedSpaces(threads.vm, heap.collector());
  std::sort(spaces.begin(), spaces.end(),
            [](const auto& a, const auto& b) { return a.begin < b.begin; });
  const auto gaps = allocationGaps(threads);
  auto gap = gaps.begin();
  Address at = 0;
  for (const spi::AddressRange& space : spaces) {
    // A humongous object runs on through the regions after its own.
    for (at = std::max(at, space.begin); at < space.end;) {
      if (gap != gaps.end() && at >= gap->first) {
        if (at > gap->first)
          spi::corrupt("an object runs into unallocated memory at {:#x}", gap->first);
        at = std::max(at, (gap++)->second);
        continue;
      }
      const Klass& klass = heap.classOf(at);
      visit(at, klass);
      at += heap.sizeOf(at, klass);
    }
  }
}

}  // namespace jdump::hotspot
