#include "hotspot/thread.h"

#include "hotspot/mixed_stack.h"
#include "javalib/blocked_stacks.h"
#include "javalib/sockets.h"
#include "spi/stack_walk.h"

namespace jdump::hotspot {
namespace {

bool isObjectWait(const JavaMethod& method) {
  return method.name().starts_with("wait") && method.declaringClass().name() == "java.lang.Object";
}

}  // namespace

ThreadState Thread::stateOf(Address javaThread) const {
  const ObjectHeap& heap = threads_.heap;
  return javalib::ThreadObject({heap, threads_.list.threadObject(heap, javaThread)})
      .status()
      .with(ThreadState::InNative,
            threads_.list.activity(javaThread) == ThreadList::Activity::InNative);
}

std::optional<FrameCursor> Thread::openStackOf(Address javaThread,
                                               FrameCursor::Frozen frozen) const {
  const auto top = threads_.list.stackTop(threads_.frames, javaThread);
  if (!top) return std::nullopt;
  return FrameCursor(threads_.frames, {javaThread, threads_.list.stack(javaThread)}, *top, frozen);
}

JavaStack Thread::stack(StackDetail detail) const {
  std::optional<FrameCursor> cursor;
  JavaStack stack = spi::walkStack(detail, [&](JavaStack& walked) {
    if (!cursor) {
      if (detail.nativeFrames && nativeThread() != nullptr)
        addTopNativeFrames(threads_.frames, *nativeThread(), walked);
      if (auto opened = openStack()) cursor.emplace(std::move(*opened));
      if (cursor && detail.nativeFrames) {
        cursor->observe([&](const auto& passage) { addPassage(threads_.frames, passage, walked); });
      }
    }
    if (!cursor) {
      walked.end = StackEnd::NoRegisters;
      walked.problems.push_back({ProblemKind::Unavailable,
                                 "the thread was running, and the core lacks its registers", ""});
      return false;
    }
    const auto frame = cursor->next();
    if (frame)
      std::visit([&](const auto& physical) { physical.describe(detail, walked.frames); }, *frame);
    return frame.has_value();
  });
  if (stack.frames.empty()) return stack;

  if (const auto blocked = blocker().valueOr(std::nullopt)) {
    javalib::showBlocker(stack, *blocked);
  } else if (!isObjectWait(stack.frames.front().location.method)) {
    settleNewestLock(stack.frames.front());
  }
  return stack;
}

// A frame lists a monitor from before it has it: while it spins, inflates or revokes a bias.
void Thread::settleNewestLock(StackFrame& top) const {
  if (top.locks.empty() || top.locks.front().relation != LockRelation::Locked) return;
  FrameLock& lock = top.locks.front();
  if (!lock.object) return;
  const auto owner =
      spi::ifReadable([&] { return threads_.monitors.ownerOfObject(lock.object->address()); });
  if (owner && threads_.find(*owner) != JavaThread(*this))
    lock.relation = LockRelation::WaitingToLock;
}

void Thread::addReferences(std::vector<Address>& out) const {
  if (facts_.object) out.push_back(facts_.object->address());
  spi::ifReadable([&] {
    auto cursor = openStack();
    while (const auto frame = cursor ? cursor->next() : std::nullopt) {
      std::visit([&](const auto& physical) { physical.addReferences(out); }, *frame);
    }
    return true;
  });
}

Address Thread::awaitedMonitor(bool entering) const {
  // A thread that has been notified is blocked, but still in wait().
  const Address pending = entering ? threads_.monitors.pending(executor()) : 0;
  return pending != 0 ? pending : threads_.monitors.awaited(executor());
}

std::optional<Blocker> Thread::readBlocker(ThreadState state) const {
  const ObjectHeap& heap = threads_.heap;
  const Monitors& monitors = threads_.monitors;
  if (state.has(ThreadState::Parked)) {
    return threads_.waits.parkBlocker(javalib::ThreadObject({heap, facts_.object->address()}));
  }
  const bool entering = state.has(ThreadState::BlockedOnMonitorEnter);
  if (!entering && !state.has(ThreadState::InObjectWait)) return std::nullopt;
  const Address monitor = awaitedMonitor(entering);
  const Address object = monitor != 0 ? monitors.objectOf(monitor) : 0;
  if (object == 0) spi::unavailable("the thread was just beginning or ending its wait");
  return Blocker{entering ? Blocker::Kind::MonitorEnter : Blocker::Kind::MonitorWait,
                 heap.describe(object),
                 threads_.find(monitors.ownerOfMonitor(monitor)),
                 {},
                 monitor};
}

Result<std::optional<Blocker>> Thread::blocker() const {
  const auto state = JavaThread(*this).state();
  if (!state) return state.problem();
  if (!blocker_) blocker_ = spi::attempt([&] { return readBlocker(*state); });
  return *blocker_;
}

std::optional<Dependency> Thread::classInitializationWait() const {
  if (!facts_.state || !facts_.state->has(ThreadState::Runnable) || executor() == 0)
    return std::nullopt;
  const auto wait = spi::ifReadable([&]() -> std::optional<Dependency> {
    const auto awaited = threads_.classInitializations.awaitedBy(executor());
    const auto initializer = awaited ? threads_.find({.thread = awaited->thread}) : std::nullopt;
    if (!initializer) return std::nullopt;
    const ObjectHeap& heap = threads_.heap;
    return Dependency{Dependency::Kind::ClassInitialization, *initializer,
                      heap.describe(heap.classes().at(awaited->klass).mirror())};
  });
  return wait.value_or(std::nullopt);
}

std::vector<Dependency> Thread::dependencies() const {
  if (dependencies_) return *dependencies_;
  const auto forClass = classInitializationWait();
  auto all = forClass ? std::vector{*forClass} : threads_.waits.dependenciesOf(JavaThread(*this));
  threads_.vm.process.threads.addMutexWait(nativeThread(), all);
  return dependencies_.emplace(std::move(all));
}

const ImageThread* Thread::nativeThread() const {
  if (executor() == 0) return nullptr;
  return facts_.isVirtual ? facts_.partner->imageThread().valueOr(nullptr) : facts_.imageThread;
}

bool Thread::isBlockedInSignalHandler() const {
  return threads_.vm.process.threads.isBlockedInSignalHandler(nativeThread());
}

std::optional<PoolWait> Thread::poolWait() const {
  return threads_.poolWaits.waitOf(JavaThread(*this));
}

const ThreadPool* Thread::pool() const {
  return threads_.heap.collector().mayBeCompacting ? nullptr : threads_.pools.of(JavaThread(*this));
}

std::optional<SocketWait> Thread::socketWait() const {
  if (threads_.heap.collector().mayBeCompacting) return std::nullopt;
  return javalib::socketWaitOf(threads_.heap, JavaThread(*this));
}

}  // namespace jdump::hotspot
