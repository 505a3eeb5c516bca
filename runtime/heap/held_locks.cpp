#include "runtime/heap/held_locks.h"

#include <algorithm>

#include "javalib/jdk/concurrent/locks.h"
#include "runtime/heap/heap_trace.h"
#include "runtime/heap/heap_walk.h"

namespace jdump::runtime {
namespace {

// The owner field of a dead lock object may point to anything, such as an old copy of a Thread.
std::optional<JavaThread> liveOwnerOf(const spi::Heap& heap, const javalib::ThreadIndex& threads,
                                      Address lock) {
  return spi::probe([&] {
    const auto owner = javalib::exclusiveOwner({heap, lock});
    const auto found = owner ? threads.find(*owner) : std::nullopt;
    const bool isSame =
        found && found->object() && found->object()->address() == owner->object().address();
    return isSame ? found : std::nullopt;
  });
}

bool isOwnable(const spi::Class& type) {
  return type.ancestor(javalib::kOwnableSynchronizer) != nullptr;
}

std::vector<Address> reachableLocks(const HeapSource& source) {
  ObjectGraph& graph = source.graph();
  HeapTrace trace(graph, 2);
  trace.run(HeapTrace::Plan::CertainOnly);
  if (const auto& missing = trace.marked().unreadable.missing.first)
    throw spi::Failure(missing->second);
  for (const Problem& lostRoots : graph.problems()) {
    source.jvm.heap().gaps().readDetail("some roots of the search for held locks",
                                        [&] { throw spi::Failure(lostRoots); });
  }
  std::vector<char> isLock;
  for (const ShapeTally& tally : trace.marked().tallies) {
    isLock.push_back(tally.shape != nullptr && isOwnable(*tally.shape->type) ? 1 : 0);
  }
  std::vector<Address> locks;
  trace.forEachObject([&](const GraphObject& object) {
    if (isLock.at(object.shape->id) != 0) locks.push_back(object.address);
    return true;
  });
  return locks;
}

// The walk comes before the trace because, like jstack, it also finds the locks that nothing refers
// to.
std::vector<Address> allLocks(const HeapSource& source) {
  if (auto listed = source.jvm.listedLocks()) return std::move(*listed);
  auto walked = source.jvm.heapLayout().whyWalkMayRepeat()
                    ? std::nullopt
                    : spi::probe([&] { return walkHeap(source, isOwnable); });
  return walked && !walked->failure ? std::move(walked->picked) : reachableLocks(source);
}

}  // namespace

std::vector<OwnedSynchronizer> findHeldLocks(const HeapSource& source) {
  const spi::Heap& heap = source.jvm.heap();
  const javalib::ThreadIndex& threads = source.threads.index();
  std::vector<Address> locks = source.process.search("held locks", [&] {
    std::vector<Address> all = allLocks(source);
    std::erase_if(all, [&](Address lock) { return !liveOwnerOf(heap, threads, lock); });
    return all;
  });
  std::sort(locks.begin(), locks.end());
  std::vector<OwnedSynchronizer> held;
  for (const Address lock : locks) {
    if (const auto owner = liveOwnerOf(heap, threads, lock))
      held.push_back({heap.describe(lock), *owner});
  }
  return held;
}

}  // namespace jdump::runtime
