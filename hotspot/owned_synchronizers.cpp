#include "hotspot/owned_synchronizers.h"

#include <algorithm>
#include <unordered_map>

#include "hotspot/heap_trace.h"
#include "hotspot/heap_walk.h"
#include "javalib/locks.h"

namespace jdump::hotspot {

namespace {

// A dead lock's owner may point to anything, such as an old copy of a Thread.
std::optional<JavaThread> liveOwnerOf(const Threads& threads, Address lock) {
  const auto thread = spi::ifReadable([&]() -> std::optional<JavaThread> {
    const auto owner = javalib::exclusiveOwner({threads.heap, lock});
    const auto found = owner ? threads.index().find(*owner) : std::nullopt;
    const bool isSame =
        found && found->object() && found->object()->address() == owner->object().address();
    return isSame ? found : std::nullopt;
  });
  return thread.value_or(std::nullopt);
}

bool isOwnable(const Klass& klass) {
  return klass.ancestor(javalib::kOwnableSynchronizer) != nullptr;
}

std::vector<Address> searchForOwnedLocks(const Threads& threads) {
  std::vector<Address> locks;
  const auto consider = [&](Address lock) {
    if (liveOwnerOf(threads, lock)) locks.push_back(lock);
  };
  // The walk comes first because, like jstack, it also finds the locks that nothing refers to.
  const auto walksWhole = [&] { return !walkHeap(threads, {isOwnable, consider}).failure(); };
  if (threads.heap.collector().isPausing || !spi::ifReadable(walksWhole).value_or(false)) {
    locks.clear();
    std::unordered_map<const Klass*, bool> ownable;
    const auto lack = traceHeap(threads, [&](Address object, const Klass& klass) {
      const auto [known, isNew] = ownable.try_emplace(&klass);
      if (isNew) known->second = isOwnable(klass);
      if (known->second) consider(object);
    });
    if (lack) throw spi::Failure(*lack);
  }
  std::sort(locks.begin(), locks.end());
  return locks;
}

}  // namespace

std::vector<OwnedSynchronizer> findOwnedSynchronizers(const Threads& threads) {
  std::vector<OwnedSynchronizer> owned;
  for (const Address lock :
       threads.vm.process.search("held locks", [&] { return searchForOwnedLocks(threads); })) {
    if (const auto owner = liveOwnerOf(threads, lock))
      owned.push_back({threads.heap.describe(lock), *owner});
  }
  return owned;
}

}  // namespace jdump::hotspot
