#include "hotspot/owned_synchronizers.h"

#include <algorithm>
#include <unordered_map>

#include "hotspot/heap_trace.h"
#include "hotspot/heap_walk.h"
#include "javalib/locks.h"

namespace jdump::hotspot {

std::vector<OwnedSynchronizer> findOwnedSynchronizers(const Threads& threads) {
  const ObjectHeap& heap = threads.heap;
  std::unordered_map<const Klass*, bool> isOwnable;
  std::vector<OwnedSynchronizer> owned;
  const auto consider = [&](Address object, const Klass& klass) {
    const auto [known, isNew] = isOwnable.try_emplace(&klass);
    if (isNew) known->second = klass.ancestor(javalib::kOwnableSynchronizer) != nullptr;
    if (!known->second) return;
    // A dead lock's owner may point to anything, such as an old copy of a Thread.
    spi::ifReadable([&] {
      const auto owner = javalib::exclusiveOwner({heap, object});
      const auto thread = owner ? threads.index().find(*owner) : std::nullopt;
      if (thread && thread->object()->address() == owner->object().address()) {
        owned.push_back({heap.describe(object), *thread});
      }
      return true;
    });
  };

  // The walk comes first because, like jstack, it also finds the locks that nothing refers to.
  try {
    walkHeap(threads, consider);
  } catch (const spi::Failure&) {
    owned.clear();
    traceHeap(threads, consider);
  }
  std::sort(owned.begin(), owned.end(),
            [](const auto& a, const auto& b) { return a.object.address() < b.object.address(); });
  return owned;
}

}  // namespace jdump::hotspot
