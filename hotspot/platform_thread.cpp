#include "hotspot/platform_thread.h"

#include <algorithm>

#include "javalib/locks.h"
#include "spi/stack_walk.h"

namespace jdump::hotspot {
namespace {

using Activity = ThreadList::Activity;

bool isObjectWait(const JavaMethod& method) {
  return method.name().starts_with("wait") && method.declaringClass().name() == "java.lang.Object";
}

void showBlocker(StackFrame& top, const Blocker& blocker) {
  const auto prepend = [&](LockRelation relation) {
    top.locks.insert(top.locks.begin(), {relation, blocker.object, {}});
  };
  if (blocker.kind == Blocker::Kind::Park) return prepend(LockRelation::ParkedOn);
  if (blocker.kind == Blocker::Kind::MonitorWait) return prepend(LockRelation::WaitingOn);
  // A frame lists the monitor that it is entering, unless wait() or JNI enters it.
  const auto entering =
      std::find_if(top.locks.begin(), top.locks.end(), [&](const FrameLock& lock) {
        return lock.relation == LockRelation::Locked &&
               (!lock.object || lock.object == blocker.object);
      });
  if (entering == top.locks.end()) return prepend(LockRelation::WaitingToLock);
  entering->relation = LockRelation::WaitingToLock;
  entering->object = blocker.object;
}

}  // namespace

PlatformThread::PlatformThread(const Threads& threads, Address address)
    : threads_(threads), address_(address) {
  facts_.name = fmt::format("<thread {:#x}>", address);
  facts_.vmAddress = address;
  for (const auto read : {&PlatformThread::readObjectFacts, &PlatformThread::readVmFacts}) {
    try {
      (this->*read)();
    } catch (const spi::Failure& failure) {
      facts_.problems.push_back(failure.problem());
    }
  }
}

void PlatformThread::readVmFacts() {
  const spi::AddressRange stack = threads_.list.stack(address_);
  if (stack.begin < stack.end) facts_.stackSection = {stack.begin, stack.size()};
  facts_.jniEnv = threads_.vm.rules.jniEnv(address_);
  if (const std::int32_t id = threads_.list.osThreadId(address_); id != 0) {
    facts_.osThreadId = id;
    facts_.imageThread = threads_.vm.process.findThread(id);
  }
}

void PlatformThread::readObjectFacts() {
  const ObjectHeap& heap = threads_.heap;
  const Address address = threads_.list.threadObject(heap, address_);
  if (address == 0) return;
  // The object points back to the VM's thread, from just after it is made until the thread ends.
  const auto belongs = [&] {
    const auto back =
        static_cast<Address>(javalib::ThreadObject({heap, address}).object().integer("eetop"));
    return back == address_ || (back == 0 && !heap.collector().mayBeCompacting);
  };
  if (heap.collector().mayBeCompacting && !spi::ifReadable(belongs).value_or(false)) {
    spi::unavailable("a collection was moving its Thread object");
  }
  if (!belongs()) spi::corrupt("the Thread object at {:#x} is another thread's", address);

  const javalib::ThreadObject object({heap, address});
  facts_.object = heap.describe(address);
  facts_.id = object.id();
  // A thread that attaches itself runs its own Thread's constructor.
  if (facts_.id == 0) return;
  facts_.state = readState(object);
  facts_.daemon = object.isDaemon();
  facts_.priority = object.priority();
  facts_.name = object.name().value_or(facts_.name);
}

ThreadState PlatformThread::readState(const javalib::ThreadObject& object) {
  const auto suspended = threads_.vm.rules.isSuspended(address_);
  if (!suspended) {
    facts_.problems.push_back(
        {ProblemKind::Unavailable, "it is not known whether a debugger has suspended it", ""});
  }
  const auto interrupted = object.isInterrupted();
  return object.status()
      .with(ThreadState::InNative, threads_.list.activity(address_) == Activity::InNative)
      .with(ThreadState::Suspended, suspended.value_or(false))
      .with(ThreadState::Interrupted,
            interrupted ? *interrupted : threads_.list.isInterrupted(address_));
}

std::optional<FrameCursor> PlatformThread::openStack() const {
  const auto top = threads_.list.stackTop(threads_.frames, address_);
  if (!top) return std::nullopt;
  return FrameCursor(threads_.frames, {address_, threads_.list.stack(address_)}, *top);
}

JavaStack PlatformThread::stack() const {
  std::optional<FrameCursor> cursor;
  JavaStack stack = spi::walkStack([&](JavaStack& walked) {
    if (!cursor) {
      if (auto opened = openStack()) cursor.emplace(std::move(*opened));
    }
    if (!cursor) {
      walked.end = StackEnd::NoRegisters;
      walked.problems.push_back({ProblemKind::Unavailable,
                                 "the thread was running, and the core lacks its registers", ""});
      return false;
    }
    const auto frame = cursor->next();
    if (frame) std::visit([&](const auto& physical) { physical.describe(walked.frames); }, *frame);
    return frame.has_value();
  });
  if (stack.frames.empty()) return stack;

  if (const auto blocked = blocker().valueOr(std::nullopt)) {
    showBlocker(stack.frames.front(), *blocked);
  } else if (!isObjectWait(stack.frames.front().location.method)) {
    settleNewestLock(stack.frames.front());
  }
  return stack;
}

// A frame lists a monitor from before it has it: while it spins, inflates or revokes a bias.
void PlatformThread::settleNewestLock(StackFrame& top) const {
  if (top.locks.empty() || top.locks.front().relation != LockRelation::Locked) return;
  FrameLock& lock = top.locks.front();
  if (!lock.object) return;
  const auto owner =
      spi::ifReadable([&] { return threads_.monitors.ownerOfObject(lock.object->address()); });
  if (owner && threads_.find(*owner) != JavaThread(*this))
    lock.relation = LockRelation::WaitingToLock;
}

void PlatformThread::addReferences(std::vector<Address>& out) const {
  if (facts_.object) out.push_back(facts_.object->address());
  spi::ifReadable([&] {
    auto cursor = openStack();
    while (const auto frame = cursor ? cursor->next() : std::nullopt) {
      std::visit([&](const auto& physical) { physical.addReferences(out); }, *frame);
    }
    return true;
  });
}

std::optional<Blocker> PlatformThread::readBlocker(ThreadState state) const {
  const ObjectHeap& heap = threads_.heap;
  const Monitors& monitors = threads_.monitors;
  if (state.has(ThreadState::Parked)) {
    const Address object = javalib::ThreadObject({heap, facts_.object->address()}).parkBlocker();
    if (object == 0) return std::nullopt;
    Blocker blocker{Blocker::Kind::Park, heap.describe(object)};
    if (const auto owner = javalib::exclusiveOwner({heap, object})) {
      blocker.owner = threads_.find(*owner);
      if (!blocker.owner && owner->status().has(ThreadState::Terminated))
        blocker.endedOwner = owner->name();
    }
    return blocker;
  }

  const bool entering = state.has(ThreadState::BlockedOnMonitorEnter);
  if (!entering && !state.has(ThreadState::InObjectWait)) return std::nullopt;
  // A thread that has been notified is blocked, but still in wait().
  const Address pending = entering ? monitors.pending(address_) : 0;
  const Address monitor = pending != 0 ? pending : monitors.awaited(address_);
  const Address object = monitor != 0 ? monitors.objectOf(monitor) : 0;
  if (object == 0) spi::unavailable("the thread was just beginning or ending its wait");
  return Blocker{entering ? Blocker::Kind::MonitorEnter : Blocker::Kind::MonitorWait,
                 heap.describe(object),
                 threads_.find(monitors.ownerOfMonitor(monitor)),
                 {},
                 monitor};
}

Result<std::optional<Blocker>> PlatformThread::blocker() const {
  const auto state = JavaThread(*this).state();
  if (!state) return state.problem();
  return spi::attempt([&] { return readBlocker(*state); });
}

std::vector<Dependency> PlatformThread::dependencies() const {
  const auto blocked = blocker().valueOr(std::nullopt);
  if (!blocked || !blocked->owner || blocked->kind == Blocker::Kind::MonitorWait) return {};
  if (blocked->kind == Blocker::Kind::Park) {
    return {{Dependency::Kind::OwnableSynchronizer, *blocked->owner, blocked->object,
             facts_.state->has(ThreadState::WaitingWithTimeout)}};
  }
  // It has just got the monitor, and has yet to change its state.
  if (blocked->owner == JavaThread(*this)) return {};
  return {{Dependency::Kind::Monitor, *blocked->owner, blocked->object}};
}

}  // namespace jdump::hotspot
