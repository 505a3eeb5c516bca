#include "heap/heap_index.h"

namespace jdump::heap {

TraceProgress HeapIndex::startProgress(unsigned passes) {
  return {source_.options.onProgress,
          passes * source_.usedBytes.value_or(graph().bytes().words() * spi::kWordSize)};
}

void HeapIndex::requireNodeFor(Address object, const HeapTrace& trace) {
  trace.marks().set(&TraceBits::shared, graph().bytes().find(object).index);
  for (std::size_t strength = retention_.size(); strength-- > 1;) {
    dominators_.at(strength).drop();
    retention_.at(strength).drop();
  }
  dominators_.front().drop();
  if (!retention_.front().drop()) return;
  for (TraceBits& group : trace.marks().all()) {
    if (group.hasNode != 0) group.hasNode = 0;
  }
}

const RetentionGraph& HeapIndex::retention(std::size_t strength, TraceProgress& progress) {
  // A graph leaves out the objects that a stronger one has, so that one must be there.
  if (strength != 0) retention(strength - 1, progress);
  return retention_.at(strength).get(trace(progress), HeapTrace::kStrengths.at(strength), progress);
}

const DominatorTree& HeapIndex::dominators(std::size_t strength, TraceProgress& progress) {
  return dominators_.at(strength).get(retention(strength, progress),
                                      DominatorTree::Variables::AreRoots);
}

}  // namespace jdump::heap
