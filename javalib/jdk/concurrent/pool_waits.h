#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "javalib/jdk/concurrent/task_runners.h"

namespace jdump::javalib {

/// The pools that have no free worker and will start no more, and who waits for them.
class PoolWaits {
 public:
  PoolWaits(const spi::Heap& heap, const ThreadIndex& threads, const TaskRunners& runners)
      : heap_(heap), threads_(threads), runners_(runners) {}

  /// Does not throw: what cannot be read gives none.
  std::optional<PoolWait> waitOf(JavaThread thread) const;

 private:
  using Occupants = std::vector<JavaThread>;
  struct QueuedTask {
    Address pool = 0;
    bool timed = false;
  };

  std::optional<PoolWait> waitForCarrier(JavaThread thread) const;
  std::optional<PoolWait> waitForTask(JavaThread thread) const;
  bool awaitsTask(JavaThread thread) const;
  void readExecutorOf(JavaThread worker) const;
  void readForkJoinPoolOf(JavaThread worker) const;
  void noteQueued(const spi::Object& task, Address pool) const;
  Occupants carriedThreads(const spi::Object& scheduler) const;
  Occupants workers(const spi::Object& executor) const;

  const spi::Heap& heap_;
  const ThreadIndex& threads_;
  const TaskRunners& runners_;
  /// Empty for a pool that is not full.
  mutable std::map<Address, Occupants> occupants_;
  /// The tasks in the queues of full pools, by Awaited::key.
  mutable std::unordered_map<Address, QueuedTask> queued_;
  mutable bool hasReadExecutors_ = false;
  mutable bool hasReadForkJoinPools_ = false;
};

}  // namespace jdump::javalib
