#pragma once

#include <optional>
#include <unordered_map>

#include "javalib/jdk/thread_index.h"

namespace jdump::javalib {

/// The ThreadPoolExecutor, the JDK's or Tomcat's copy, whose worker the thread is.
std::optional<spi::Object> executorOf(const spi::Heap& heap, JavaThread worker);

/// The most workers that the executor will start.
std::uint64_t mostWorkersOf(const spi::Object& executor);

/// The executors and ForkJoinPools, each found from one of its workers and read once.
class ThreadPools {
 public:
  ThreadPools(const spi::Heap& heap, const ThreadIndex& threads) : heap_(heap), threads_(threads) {}

  /// Does not throw: a pool that cannot be read whole gives null.
  const ThreadPool* of(JavaThread worker) const;

 private:
  const ThreadPool* find(JavaThread worker) const;
  ThreadPool readExecutor(const spi::Object& executor) const;
  ThreadPool readForkJoin(const spi::Object& forkJoin) const;

  const spi::Heap& heap_;
  const ThreadIndex& threads_;
  mutable std::unordered_map<Address, std::optional<ThreadPool>> pools_;
  mutable std::unordered_map<JavaThread, const ThreadPool*> byWorker_;
};

}  // namespace jdump::javalib
