#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "javalib/jdk/thread_index.h"

namespace jdump::javalib {

/// The object as a FutureTask, if it is one that has no outcome yet.
std::optional<spi::Object> unfinishedTask(const spi::Object& object);

/// The pools that have no free worker and will start no more, and who waits for them.
class PoolWaits {
 public:
  PoolWaits(const spi::Heap& heap, const ThreadIndex& threads) : heap_(heap), threads_(threads) {}

  /// Does not throw: what cannot be read gives none.
  std::optional<PoolWait> waitOf(JavaThread thread) const;

 private:
  using Occupants = std::vector<JavaThread>;

  std::optional<PoolWait> waitForCarrier(JavaThread thread) const;
  std::optional<PoolWait> waitForTask(JavaThread thread) const;
  bool awaitsTask(const std::optional<Blocker>& blocker) const;
  void readExecutorOf(JavaThread worker) const;
  Occupants carriedThreads(const spi::Object& scheduler) const;
  Occupants workers(const spi::Object& executor) const;

  const spi::Heap& heap_;
  const ThreadIndex& threads_;
  /// Empty for a pool that is not full.
  mutable std::map<Address, Occupants> occupants_;
  /// From what a thread parks on, to the full executor that has the task in its queue.
  mutable std::optional<std::unordered_map<Address, Address>> executorsByBlocker_;
};

}  // namespace jdump::javalib
