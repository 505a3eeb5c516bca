#include "runtime/heap/held_locks.h"

#include <algorithm>

#include "javalib/jdk/concurrent/locks.h"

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

}  // namespace

std::vector<OwnedSynchronizer> findHeldLocks(const spi::Process& process, const spi::Jvm& jvm,
                                             const javalib::ThreadIndex& threads) {
  const spi::Heap& heap = jvm.heap();
  const auto isHeld = [&](Address lock) { return liveOwnerOf(heap, threads, lock).has_value(); };
  std::vector<Address> locks = process.search("held locks", [&] { return jvm.findLocks(isHeld); });
  std::sort(locks.begin(), locks.end());
  std::vector<OwnedSynchronizer> held;
  for (const Address lock : locks) {
    if (const auto owner = liveOwnerOf(heap, threads, lock))
      held.push_back({heap.describe(lock), *owner});
  }
  return held;
}

}  // namespace jdump::runtime
