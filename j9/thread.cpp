#include "j9/thread.h"

#include "j9/frames.h"
#include "j9/mixed_stack.h"
#include "j9/release_rules.h"
#include "j9/running_thread.h"
#include "javalib/blocked_stacks.h"
#include "javalib/sockets.h"
#include "javalib/virtual_threads.h"
#include "spi/stack_walk.h"

namespace jdump::j9 {

Thread::Thread(const Threads& threads, Platform platform)
    : threads_(threads), executor_(platform.thread) {
  const ThreadList& list = threads.list;
  facts_.name = fmt::format("<thread {:#x}>", executor_);
  facts_.vmAddress = executor_;
  facts_.jniEnv = executor_;
  spi::noteFailure(facts_.problems, [&] {
    if (list.osThread(executor_) == 0) return;
    facts_.osThreadId = list.osThreadId(executor_);
    facts_.imageThread = threads.process.findThread(*facts_.osThreadId);
  });
  spi::noteFailure(facts_.problems, [&] {
    facts_.state = list.state(executor_);
    if (const Address object = list.ownObject(executor_); object != 0) readObject(object);
    facts_.stackSections = list.stackSections(executor_);
  });
}

Thread::Thread(const Threads& threads, Virtual made) : threads_(threads) {
  using enum ThreadState::Bit;
  facts_.name = fmt::format("<virtual thread {:#x}>", made.object);
  facts_.isVirtual = true;
  if (made.carrier != nullptr) {
    backend::ThreadFacts& carrier = made.carrier->facts_;
    executor_ = std::exchange(made.carrier->executor_, 0);
    facts_.partner = JavaThread(*made.carrier);
    carrier.partner = JavaThread(*this);
    carrier.state = ThreadState(Alive | Waiting | WaitingIndefinitely);
  }
  spi::noteFailure(facts_.problems, [&] {
    facts_.state = executor_ != 0
                       ? threads.list.state(executor_)
                       : javalib::VirtualThreadObject({threads.heap, made.object}).unmountedState();
    readObject(made.object);
  });
}

void Thread::readObject(Address address) {
  const javalib::ThreadObject thread({threads_.heap, address});
  facts_.object = threads_.heap.describe(address);
  facts_.id = thread.id();
  facts_.name = thread.name().value_or(facts_.name);
  readState(*facts_.state, thread);
  facts_.daemon = thread.isDaemon();
  facts_.priority = thread.priority();
}

// From Java 14 the object says whether it is interrupted, and from 19 whether it is suspended.
void Thread::readState(ThreadState base, const javalib::ThreadObject& object) {
  using enum ThreadState::Bit;
  if (!base.has(Alive)) return;
  const spi::Object& fields = object.object();
  const bool isInterrupted = object.isInterrupted().value_or(
      base.has(Interrupted) ||
      (fields.has("deadInterrupt") && fields.integer("deadInterrupt") != 0));
  const auto suspendedFlag =
      threads_.vm.ddr.findConstant("J9_VIRTUALTHREAD_INTERNAL_STATE_SUSPENDED");
  const bool keepsSuspension = suspendedFlag && fields.has("internalSuspendState");
  const bool isSuspended =
      keepsSuspension ? (static_cast<std::uint64_t>(fields.integer("internalSuspendState")) &
                         *suspendedFlag) != 0
                      : base.has(Suspended);
  facts_.state = ThreadState(base.bits() & ~std::uint32_t{Interrupted | Suspended})
                     .with(Interrupted, isInterrupted)
                     .with(Suspended, isSuspended);
}

const ImageThread* Thread::nativeThread() const {
  if (executor_ == 0) return nullptr;
  return facts_.isVirtual ? facts_.partner->imageThread().valueOr(nullptr) : facts_.imageThread;
}

// A thread that enters a continuation swaps stacks with it.
std::optional<StackState> Thread::savedStack() const {
  const FrameContext& frames = threads_.frames;
  if (!facts_.isVirtual) {
    const Address entered = threads_.list.continuation(*facts_.vmAddress);
    return entered != 0 ? frames.stateOfContinuation(entered)
                        : frames.stateOfThread(*facts_.vmAddress);
  }
  if (executor_ != 0) return frames.stateOfThread(executor_);
  const spi::Object continuation =
      javalib::VirtualThreadObject(
          {threads_.heap, JavaThread(*this).object().valueOr({0, nullptr, nullptr}).address()})
          .continuation();
  const auto own = static_cast<Address>(continuation.integer("vmRef"));
  if (own == 0) return std::nullopt;
  if (threads_.isEntered(own))
    spi::unavailable("the virtual thread was being mounted or unmounted");
  return frames.stateOfContinuation(own);
}

// One that is between threads runs a continuation's frames, and not its own.
bool Thread::isExecuting() const {
  return executor_ != 0 && (facts_.isVirtual || threads_.list.continuation(executor_) == 0);
}

bool Thread::isHandOver(const Frame& top) const {
  return JavaThread(*this).mountedThread() && top.kind == Frame::Kind::NativeMethod;
}

JavaStack Thread::stack(StackDetail detail) const {
  std::optional<FrameCursor> cursor;
  std::optional<FrameDescriber> describer;
  std::vector<std::size_t> callIns;
  bool isRunning = false;
  JavaStack stack = spi::walkStack(detail, [&](JavaStack& walked) {
    if (!cursor) {
      const auto saved = savedStack();
      if (!saved) return false;
      cursor.emplace(threads_.frames, *saved);
      const bool isOnTop = isExecuting();
      isRunning = isOnTop && threads_.list.isRunning(executor_);
      if (isRunning && !aimAtRunningThread(threads_, executor_, *cursor, walked)) return false;
      describer.emplace(threads_.frames, threads_.heap, saved->end,
                        isOnTop ? threads_.list.monitorRecords(executor_) : 0, detail);
    }
    const auto frame = cursor->next();
    if (!frame) return false;
    if (walked.frames.empty() && isHandOver(*frame)) return true;
    if (frame->kind == Frame::Kind::CallIn) callIns.push_back(walked.frames.size());
    describer->describe(*frame, isRunning && walked.frames.empty(), walked.frames);
    return true;
  });
  if (detail.nativeFrames && nativeThread() != nullptr)
    addNativeFrames(threads_, executor_, *nativeThread(), callIns, stack);
  const auto blocked = stack.frames.empty() ? std::nullopt : blocker().valueOr(std::nullopt);
  if (blocked) javalib::showBlocker(stack, *blocked);
  return stack;
}

std::optional<Blocker> Thread::readBlocker(ThreadState state) const {
  const ObjectHeap& heap = threads_.heap;
  if (state.has(ThreadState::Parked)) {
    if (!facts_.object) spi::unavailable("the thread has no Thread object");
    return threads_.waits.parkBlocker(javalib::ThreadObject({heap, facts_.object->address()}));
  }
  const bool isEntering = state.has(ThreadState::BlockedOnMonitorEnter);
  if (!isEntering && !state.has(ThreadState::InObjectWait)) return std::nullopt;
  if (executor_ == 0) spi::unavailable("the monitor of an unmounted virtual thread cannot be read");
  const Address object = threads_.list.blockingObject(executor_);
  if (object == 0) spi::unavailable("the thread was just beginning or ending its wait");
  const Monitors::Holder holder = threads_.monitors.holderOf(object);
  return Blocker{isEntering ? Blocker::Kind::MonitorEnter : Blocker::Kind::MonitorWait,
                 heap.describe(object),
                 threads_.find(holder),
                 {},
                 holder.monitor != 0 ? std::optional(holder.monitor) : std::nullopt};
}

Result<std::optional<Blocker>> Thread::blocker() const {
  const auto state = JavaThread(*this).state();
  if (!state) return state.problem();
  return spi::attempt([&] { return readBlocker(*state); });
}

// The thread is in wait() on a lock that names the class, whose status holds its initialiser.
std::optional<Dependency> Thread::classInitializationWait() const {
  if (executor_ == 0 || !facts_.state || !facts_.state->has(ThreadState::InObjectWait))
    return std::nullopt;
  const auto wait = spi::ifReadable([&]() -> std::optional<Dependency> {
    const ObjectHeap& heap = threads_.heap;
    const spi::Object lock(heap, threads_.list.blockingObject(executor_));
    if (lock.view().name() != "java.lang.J9VMInternals$ClassInitializationLock")
      return std::nullopt;
    const Address mirror = lock.referenceAddress("theClass");
    const Address status = threads_.vm.ddr.member("J9Class::initializeStatus")
                               .read(heap.representedBy(mirror)->address());
    const auto initializer = threads_.running(status & ~rules::kFlagBits);
    if (!initializer) return std::nullopt;
    return Dependency{Dependency::Kind::ClassInitialization, *initializer, heap.describe(mirror)};
  });
  return wait.value_or(std::nullopt);
}

std::vector<Dependency> Thread::dependencies() const {
  const auto forClass = classInitializationWait();
  auto all = forClass ? std::vector{*forClass} : threads_.waits.dependenciesOf(JavaThread(*this));
  threads_.process.threads.addMutexWait(nativeThread(), all);
  return all;
}

std::optional<Pinning> Thread::pinning() const {
  if (!facts_.isVirtual || executor_ == 0) return std::nullopt;
  const bool monitorsPin = !threads_.vm.ddr.findMember("J9VMContinuation::monitorEnterRecords");
  return javalib::findPinning(JavaThread(*this), classInitializationWait().has_value(),
                              monitorsPin);
}

std::optional<SocketWait> Thread::socketWait() const {
  return javalib::socketWaitOf(threads_.heap, JavaThread(*this));
}

bool Thread::isBlockedInSignalHandler() const {
  return threads_.process.threads.isBlockedInSignalHandler(nativeThread());
}

}  // namespace jdump::j9
