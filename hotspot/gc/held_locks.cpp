#include "hotspot/gc/held_locks.h"

#include <unordered_map>

#include "hotspot/gc/heap_trace.h"
#include "hotspot/gc/heap_walk.h"
#include "javalib/jdk/concurrent/locks.h"

namespace jdump::hotspot {
namespace {

bool isOwnable(const Klass& klass) {
  return klass.ancestor(javalib::kOwnableSynchronizer) != nullptr;
}

}  // namespace

std::vector<Address> findLocks(const HeapContext& context, const spi::Jvm::LockTest& isWanted) {
  std::vector<Address> locks;
  const auto consider = [&](Address lock) {
    if (isWanted(lock)) locks.push_back(lock);
  };
  // The walk comes first because, like jstack, it also finds the locks that nothing refers to.
  const auto walksWhole = [&] { return !walkHeap(context, {isOwnable, consider}).failure(); };
  if (!context.heap.collector().isPausing && spi::probe(walksWhole).value_or(false)) return locks;

  locks.clear();
  std::unordered_map<const Klass*, bool> ownable;
  const auto problem = traceHeap(context, [&](Address object, const Klass& klass) {
    const auto [known, isNew] = ownable.try_emplace(&klass);
    if (isNew) known->second = isOwnable(klass);
    if (known->second) consider(object);
  });
  if (problem) throw spi::Failure(*problem);
  return locks;
}

}  // namespace jdump::hotspot
