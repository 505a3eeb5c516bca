#include "javalib/jdk/concurrent/pool_waits.h"

#include <algorithm>

#include "javalib/jdk/collections.h"
#include "javalib/jdk/concurrent/thread_pools.h"
#include "javalib/jdk/virtual_threads.h"

namespace jdump::javalib {
namespace {

constexpr std::string_view kSignaller = "java.util.concurrent.CompletableFuture$Signaller";

/// What the threads that wait for a queued task's outcome are parked on.
std::vector<spi::Object> blockersFor(const spi::Object& task) {
  if (unfinishedTask(task)) return {task};
  if (!task.view().name().starts_with("java.util.concurrent.CompletableFuture$Async")) return {};
  const auto future = task.reference("dep");
  if (!future || future->reference("result")) return {};
  auto dependents = chain(future->reference("stack"), "next");
  // Any other dependent may be a timeout, which would complete it without the task.
  const auto isWaiter = [](const spi::Object& dependent) {
    return dependent.view().name() == kSignaller;
  };
  if (!std::all_of(dependents.begin(), dependents.end(), isWaiter)) dependents.clear();
  return dependents;
}

// A scheduled pool's task may not be due, and virtual threads are too many to ask.
bool isInBusyPool(JavaThread worker) {
  const ThreadPool* pool = worker.isVirtual() ? nullptr : worker.pool();
  return pool != nullptr && pool->kind == ThreadPool::Kind::Executor && pool->queuedTasks > 0U &&
         pool->busy.size() == pool->workers.size() && worker == pool->workers.front();
}

}  // namespace

std::optional<spi::Object> unfinishedTask(const spi::Object& object) {
  const auto task = object.as("java.util.concurrent.FutureTask");
  return task && task->integer("state") == 0 ? task : std::nullopt;
}

std::optional<PoolWait> PoolWaits::waitOf(JavaThread thread) const {
  const auto state = thread.state();
  if (!state) return std::nullopt;
  const bool needsCarrier = thread.isVirtual() && !thread.carrier() &&
                            state->has(ThreadState::Runnable) &&
                            !state->has(ThreadState::Suspended);
  if (!needsCarrier && !state->has(ThreadState::Parked)) return std::nullopt;
  return heap_.gaps().readEvidence("the pool for which a thread waits", [&] {
    return needsCarrier ? waitForCarrier(thread) : waitForTask(thread);
  });
}

std::optional<PoolWait> PoolWaits::waitForCarrier(JavaThread thread) const {
  const spi::Object scheduler =
      VirtualThreadObject({heap_, thread.object()->address()}).scheduler();
  const auto [entry, isNew] = occupants_.try_emplace(scheduler.address());
  if (isNew) entry->second = carriedThreads(scheduler);
  if (entry->second.empty()) return std::nullopt;
  return PoolWait{PoolWait::Kind::Carrier, heap_.describe(scheduler.address()), entry->second};
}

// The pool wakes or starts a carrier only while it counts fewer active ones than its parallelism. A
// blocked carrier for which the JDK compensates does not count, so spare ones may stand idle.
PoolWaits::Occupants PoolWaits::carriedThreads(const spi::Object& scheduler) const {
  constexpr int kActiveCountShift = 48;
  const spi::Object pool = scheduler.expect("java.util.concurrent.ForkJoinPool");
  const std::int64_t active = pool.integer("ctl") >> kActiveCountShift;
  if (active < pool.integer("parallelism")) return {};
  Occupants carried;
  for (const Address queue : pool.required("queues").elements()) {
    const auto carrier = threads_.inField({heap_, queue}, "owner");
    if (!carrier) continue;
    if (const auto mounted = carrier->mountedThread()) {
      carried.push_back(*mounted);
    } else if (!carrier->state().valueOr(ThreadState()).has(ThreadState::Parked)) {
      return {};
    }
  }
  return std::ssize(carried) >= active ? carried : Occupants();
}

bool PoolWaits::awaitsTask(const std::optional<Blocker>& blocker) const {
  if (!blocker || blocker->kind != Blocker::Kind::Park) return false;
  const spi::Object object(heap_, blocker->object.address());
  const auto task = unfinishedTask(object);
  return task ? !task->reference("runner") : object.view().name() == kSignaller;
}

std::optional<PoolWait> PoolWaits::waitForTask(JavaThread thread) const {
  const auto blocker = thread.blocker().valueOr(std::nullopt);
  if (!awaitsTask(blocker)) return std::nullopt;
  if (!executorsByBlocker_) {
    executorsByBlocker_.emplace();
    for (const JavaThread worker : threads_.all()) {
      heap_.gaps().readEvidence("an executor's workers and queue", [&] {
        if (awaitsTask(worker.blocker().valueOr(std::nullopt)) || isInBusyPool(worker))
          readExecutorOf(worker);
      });
    }
  }
  const auto found = executorsByBlocker_->find(blocker->object.address());
  if (found == executorsByBlocker_->end()) return std::nullopt;
  return PoolWait{PoolWait::Kind::QueuedTask, heap_.describe(found->second),
                  occupants_.at(found->second),
                  thread.state()->has(ThreadState::WaitingWithTimeout)};
}

void PoolWaits::readExecutorOf(JavaThread worker) const {
  const auto object = executorOf(heap_, worker);
  if (!object) return;
  const auto [entry, isNew] = occupants_.try_emplace(object->address());
  if (!isNew) return;
  const spi::Object& executor = *object;
  entry->second = workers(executor);
  if (entry->second.empty()) return;
  for (const spi::Object& task : queuedItems(executor.required("workQueue"))) {
    for (const spi::Object& blocker : blockersFor(task)) {
      executorsByBlocker_->emplace(blocker.address(), executor.address());
    }
  }
}

PoolWaits::Occupants PoolWaits::workers(const spi::Object& executor) const {
  Occupants threads;
  for (const spi::Object& worker : setMembers(executor.required("workers"))) {
    const auto thread = threads_.inField(worker, "thread");
    if (!thread) return {};
    threads.push_back(*thread);
  }
  return threads.size() >= mostWorkersOf(executor) ? threads : Occupants();
}

}  // namespace jdump::javalib
