#include "runtime/heap/memory_use.h"

#include <algorithm>
#include <map>

#include "javalib/jdk/direct_blocks.h"
#include "runtime/heap/heap_trace.h"
#include "runtime/heap/holders.h"
#include "runtime/native/private_memory.h"

namespace jdump::runtime {
namespace {

using AreaKind = MemoryArea::Kind;

std::vector<LoaderGroup> loadersOf(const ObjectGraph& graph) {
  std::map<Address, std::uint64_t> classesByLoader;
  for (const LoadedClass& each : graph.classes().all()) {
    // The VM does not count array classes as loaded.
    if (!each.type->name().starts_with('[')) ++classesByLoader[each.loader];
  }
  std::map<std::string, LoaderGroup> byClass;
  for (const auto& [loader, classes] : classesByLoader) {
    const std::string name = loader != 0 ? graph.heap().classOf(loader).name() : "";
    LoaderGroup& group = byClass.try_emplace(name, LoaderGroup{name}).first->second;
    ++group.loaders;
    group.classes += classes;
  }
  std::vector<LoaderGroup> groups;
  groups.reserve(byClass.size());
  for (const auto& [name, group] : byClass) {
    groups.push_back(group);
  }
  std::ranges::stable_sort(groups, std::greater(), &LoaderGroup::classes);
  return groups;
}

void traceHeap(const HeapSource& source, MemoryUse& use) {
  try {
    ObjectGraph& graph = source.graph();
    findHolders(graph, use);
    use.loaders = loadersOf(graph);
  } catch (const spi::Failure& failure) {
    use = {.problems = {failure.problem()}};
  } catch (const std::bad_alloc&) {
    use = {.problems = {outOfMemory()}};
  }
}

void addCountedAreas(const HeapSource& source, spi::VmMemory own, spi::Gaps& gaps, MemoryUse& use) {
  const auto heap = source.jvm.health().heap;
  const ReachableHeap reached = use.reachable.value_or(ReachableHeap());
  const std::uint64_t traced = reached.liveBytes + reached.softBytes + reached.weakBytes;
  // Some collectors count what is used only after a collection.
  if (heap || use.reachable)
    use.areas.push_back({AreaKind::JavaHeap, std::max(heap ? heap->usedBytes : 0, traced),
                         source.jvm.describe().maxHeapBytes, !heap || !heap->isCurrent});
  for (MemoryArea& area : own.areas) {
    for (const LoaderGroup& group : use.loaders) {
      if (area.kind == AreaKind::Metaspace) area.count = area.count.value_or(0) + group.classes;
    }
    use.areas.push_back(area);
  }
  use.tracked = std::move(own.tracked);
  std::ranges::stable_sort(use.tracked, std::greater(), &TrackedMemory::bytes);
  gaps.readDetail("the size of the direct buffers", [&] {
    source.jvm.heapLayout().requireTraceable();
    if (const auto direct = javalib::directMemoryOf(source.jvm.heap()))
      use.areas.push_back(
          {AreaKind::Direct, direct->use.usedBytes, direct->use.maxBytes, false, direct->buffers});
  });
  if (reached.mappedBytes != 0) use.areas.push_back({AreaKind::Mapped, reached.mappedBytes});
}

std::uint64_t bytesIn(const MemoryUse& use, AreaKind kind) {
  const auto area = std::ranges::find(use.areas, kind, &MemoryArea::kind);
  return area != use.areas.end() ? area->usedBytes : 0;
}

/// Gives what is left of `bytes` once the area has no more.
std::uint64_t takeFrom(MemoryArea& area, std::uint64_t bytes) {
  const std::uint64_t taken = std::min(area.usedBytes, bytes);
  area.usedBytes -= taken;
  return bytes - taken;
}

// Direct buffers come from malloc(), which need not be glibc's, and the VM maps Metaspace itself.
void addEstimatedAreas(const HeapSource& source, std::vector<spi::AddressRange> known,
                       spi::Gaps& gaps, MemoryUse& use) {
  known.push_back(source.jvm.heapLayout().addresses());
  const std::uint64_t direct = bytesIn(use, AreaKind::Direct);
  std::vector<spi::AddressRange> buffers;
  if (direct != 0)
    gaps.readDetail("where the direct buffers lie",
                    [&] { buffers = javalib::directBlocksOf(source.jvm.heap()); });
  PrivateMemory measured = measurePrivateMemory(source.process, std::move(known),
                                                std::move(buffers), source.threads.index().all());
  const bool hasMalloc = measured.malloc.usedBytes != 0;
  const std::uint64_t notInMalloc =
      takeFrom(measured.malloc, direct - std::min(direct, measured.buffersElsewhere));
  takeFrom(measured.other, notInMalloc + bytesIn(use, AreaKind::Metaspace));
  use.areas.insert(use.areas.end(), {measured.stacks, measured.other});
  if (hasMalloc) use.areas.push_back(measured.malloc);
}

}  // namespace

MemoryUse measureMemory(const HeapSource& source) {
  source.process.requireWhole("the heap");
  MemoryUse use;
  traceHeap(source, use);
  spi::Gaps gaps;
  const spi::VmMemory own = source.jvm.nativeMemory(gaps);
  addCountedAreas(source, own, gaps, use);
  gaps.readDetail("the rest of the process's memory",
                  [&] { addEstimatedAreas(source, own.codeRanges, gaps, use); });
  std::ranges::stable_sort(use.areas, {}, &MemoryArea::kind);
  for (const Gap& gap : gaps.all()) {
    Problem& problem = use.problems.emplace_back(gap.problem);
    problem.message = gap.what + " could not be read: " + problem.message;
  }
  return use;
}

}  // namespace jdump::runtime
