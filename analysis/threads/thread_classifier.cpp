#include "analysis/threads/thread_classifier.h"

#include <algorithm>

#include "analysis/threads/frame_selection.h"

namespace jdump::analysis {
namespace {

ThreadAction plainActionOf(JavaThread thread, const JavaStack& stack) {
  using Kind = ThreadAction::Kind;
  const auto state = thread.state();
  if (!state) return {};
  if (auto socket = socketWaitIn(thread, stack)) {
    if (socket->operation != SocketWait::Operation::Accept) socket->localPort.reset();
    return {Kind::Socket, std::nullopt, std::move(socket)};
  }
  // A text may not name the carrier of a thread that is running.
  const bool hasYielded = stack.frames.empty() || stack.frames.front().isKindKnown ||
                          hasTrait(stack.frames.front().location.method, Trait::Waiting);
  if (state->has(ThreadState::Runnable) && thread.isVirtual() && !thread.carrier() && hasYielded)
    return {Kind::AwaitsCarrier};
  if (state->has(ThreadState::Runnable) && !state->has(ThreadState::InNative))
    return {.kind = Kind::Running,
            .isStoppedByVm = !stack.frames.empty() && thread.isAsleepInKernel()};
  if (state->has(ThreadState::Runnable))
    return {anyFrameHas(stack, Trait::Selects) ? Kind::Selecting : Kind::Native};
  const auto blocker = thread.blocker().valueOr(std::nullopt);
  const auto type = blocker ? blocker->object.javaClass() : std::nullopt;
  if (state->has(ThreadState::BlockedOnMonitorEnter)) return {Kind::Blocked, type};
  // A virtual thread sleeps by parking.
  if (!blocker && anyFrameHas(stack, Trait::Sleeps)) return {Kind::Sleeping};
  // From JDK 26 it selects that way too.
  if (!blocker && thread.isVirtual() && anyFrameHas(stack, Trait::Selects))
    return {Kind::Selecting};
  if (state->has(ThreadState::Parked)) return {Kind::Parked, type};
  return {state->has(ThreadState::Waiting) ? Kind::Waiting : Kind::Unknown, type};
}

// The JDK's services spend their lives waiting, some of them in a native method.
bool isAtWork(const Classification& classification, const JavaStack& stack) {
  using enum ThreadAction::Kind;
  const ThreadAction::Kind kind = classification.action.kind;
  const bool runsJava =
      kind == Running && !stack.frames.empty() && !stack.frames.front().location.method.isNative();
  // One that a collection has just woken is blocked until the thread that collects goes on.
  const bool isBlocked = kind == Blocked && !anyFrameHas(stack, Trait::AwaitsCollector);
  return classification.isInTask || classification.isExiting || stack.end != StackEnd::Complete ||
         runsJava || isBlocked || kind == Socket || kind == AwaitsCarrier;
}

/// The frame in which the thread waits for work; none if a newer frame is doing work.
std::optional<JavaLocation> idlePlaceOf(const JavaStack& stack) {
  for (const StackFrame& frame : stack.frames) {
    const JavaMethod method = frame.location.method;
    if (hasTrait(method, Trait::AwaitsWork)) return frame.location;
    // A pool may wait in a queue of its own.
    const bool mayBeWaiting =
        hasTrait(method, Trait::OfJdk) || hasTrait(method, Trait::TakesFromQueue);
    if (hasTrait(method, Trait::RunsTask) || !mayBeWaiting) break;
  }
  return std::nullopt;
}

/// Null if all frames are the JDK's.
const StackFrame* newestOutsideJdk(const JavaStack& stack) {
  const auto newest = std::ranges::find_if(stack.frames, [](const StackFrame& frame) {
    return !hasTrait(frame.location.method, Trait::OfJdk);
  });
  return newest != stack.frames.end() ? &*newest : nullptr;
}

/// Whether no frame is, or may be, the application's.
bool isAllLibraries(JavaThread thread, const JavaStack& stack) {
  const auto place = userCodeIndex(thread, stack);
  return !place || ownerOf(thread, stack.frames[*place].location.method) <= CodeOwner::OtherLibrary;
}

/// A wait that names nothing that it is for, as a loop's wait for its next event or its timer.
bool isBareWait(JavaThread thread, const ThreadAction& action) {
  using enum ThreadAction::Kind;
  if (action.dependency || action.subject != nullptr) return false;
  return (action.kind == Parked && !hasTrait(action.type, Trait::IsLock) &&
          !hasTrait(action.type, Trait::IsFuture)) ||
         (action.kind == Native && backend::Access::of(thread).isAsleepInKernel().valueOr(true));
}

// A library's own threads wait for their work right in their main loop, on a queue, a monitor or a
// timer. One that is deep in calls is in the middle of something.
bool isRestingService(JavaThread thread, const Classification& classification,
                      const JavaStack& stack) {
  constexpr std::ptrdiff_t kDeepestLoop = 4;
  const auto depth = std::ranges::count_if(stack.frames, [](const StackFrame& frame) {
    const JavaMethod method = frame.location.method;
    return !method.isHidden() && !hasTrait(method, Trait::OfJdk) && method.name() != "run";
  });
  const ThreadAction& action = classification.action;
  if (depth >= kDeepestLoop || action.dependency || classification.isExiting ||
      stack.end != StackEnd::Complete)
    return false;
  const bool awaitsCondition =
      hasTrait(action.type, Trait::IsCondition) && action.awaits(WaitSubject::Kind::Signal);
  return action.awaits(WaitSubject::Kind::Item) ||
         (!classification.isInTask && (action.kind == ThreadAction::Kind::Sleeping ||
                                       action.kind == ThreadAction::Kind::Waiting ||
                                       awaitsCondition || isBareWait(thread, action)));
}

void addWhatItWaitsFor(JavaThread thread, const JavaStack& stack,
                       const std::optional<JavaLocation>& place, ThreadAction& action) {
  if (!action.socket) action.subject = thread.waitSubject(stack);
  // A pool's own method says more than those of the wrappers around it.
  const bool isInPool = action.awaits(WaitSubject::Kind::Loan) && action.subject->method &&
                        hasTrait(*action.subject->method, Trait::OfPool);
  action.call = isInPool ? action.subject->method : calleeOf(stack, place);
  // A waiter needs its lock back only after the signal, which says more.
  const std::vector<Dependency> waits = thread.briefDependencies();
  if (!waits.empty() && waits.front().kind != Dependency::Kind::Reacquire)
    action.dependency = waits.front();
  action.isForEver = waitsForEver(thread, stack);
  if (action.kind != ThreadAction::Kind::AwaitsCarrier) action.poolWait = thread.poolWait();
}

}  // namespace

// Not every dump has the bytecodes, and main is seldom a thread that other code would join.
bool waitsForEver(JavaThread thread, const JavaStack& stack) {
  // A test is meant to end.
  if (anyFrameHas(stack, Trait::OfTestRunner)) return false;
  if (thread.waitsForEverOnPurpose(stack)) return true;
  if (thread.name() != "main") return false;
  const std::vector<Dependency> waits = thread.briefDependencies();
  return !waits.empty() && waits.front().kind == Dependency::Kind::Join &&
         waits.front().on == thread && !waits.front().timed;
}

bool anyFrameHas(const JavaStack& stack, Trait trait) {
  return std::ranges::any_of(stack.frames, [&](const StackFrame& frame) {
    return hasTrait(frame.location.method, trait);
  });
}

ThreadAction actionOf(JavaThread thread, const JavaStack& stack) {
  ThreadAction action = plainActionOf(thread, stack);
  addWhatItWaitsFor(thread, stack, userCodePlace(thread, stack), action);
  return action;
}

bool wantsProcessor(JavaThread thread) {
  const ThreadState state = thread.state().valueOr(ThreadState());
  return state.has(ThreadState::Runnable) && thread.briefDependencies().empty() &&
         !(state.has(ThreadState::InNative) && thread.isAsleepInKernel());
}

bool hasTimerOrRuns(JavaThread thread) {
  return !thread.state().valueOr(ThreadState()).has(ThreadState::WaitingIndefinitely) &&
         thread.briefDependencies().empty();
}

bool isStalled(JavaThread thread) {
  constexpr int kLongestChain = 64;
  for (int steps = 0; steps < kLongestChain; ++steps) {
    const ThreadAction action = actionOf(thread, thread.stack());
    // Whatever the other thread is doing, a wait for its work is not over in a moment.
    if (action.awaitsResult()) return true;
    if (action.dependency) {
      thread = action.dependency->on;
      continue;
    }
    if (action.kind == ThreadAction::Kind::Native)
      return thread.isAsleepInKernel() && action.subject != nullptr;
    // A lock that has no owner is changing hands.
    const bool wantsFreeLock = action.kind == ThreadAction::Kind::Blocked ||
                               (action.kind == ThreadAction::Kind::Parked &&
                                action.subject == nullptr && hasTrait(action.type, Trait::IsLock));
    return action.isWaiting() && !wantsFreeLock && action.kind != ThreadAction::Kind::AwaitsCarrier;
  }
  return true;
}

Classification classify(JavaThread thread, const JavaStack& stack) {
  using Category = Classification::Category;
  using Kind = ThreadAction::Kind;
  backend::Traits ofAnyFrame;
  for (const StackFrame& frame : stack.frames) {
    ofAnyFrame.add(backend::Access::of(frame.location.method).traits);
  }
  Classification result{.place = userCodePlace(thread, stack),
                        .action = plainActionOf(thread, stack),
                        .isInTask = ofAnyFrame.has(Trait::RunsTask),
                        .isExiting = ofAnyFrame.has(Trait::RunsShutdownHooks)};
  ThreadAction& action = result.action;
  const auto idlePlace = action.kind != Kind::Blocked ? idlePlaceOf(stack) : std::nullopt;
  // One that accepts or selects as a task keeps a worker of its pool.
  if (idlePlace && !thread.mountedThread())
    return {idlePlace, {Kind::Idle}, Category::Idle, result.isInTask};

  const StackFrame* outsideJdk = newestOutsideJdk(stack);
  result.isInService = ofAnyFrame.has(Trait::RunsCleanup) ||
                       (ofAnyFrame.has(Trait::RunsEventLoop) && action.kind != Kind::Selecting);
  if (thread.mountedThread() || (outsideJdk == nullptr && !isAtWork(result, stack))) {
    result.category = Category::System;
    return result;
  }
  addWhatItWaitsFor(thread, stack, result.place, action);
  // A task, or the application's own code, may be waiting for one reply that never comes.
  const bool isInFramework =
      outsideJdk == nullptr ||
      ownerOf(thread, outsideJdk->location.method) <= CodeOwner::OtherLibrary;
  const bool awaitsClients =
      (action.isOnSocket(SocketWait::Operation::Accept) || action.kind == Kind::Selecting) &&
      !result.isInTask && isInFramework;
  const bool awaitsMessage =
      action.isOnSocket(SocketWait::Operation::Read) && ofAnyFrame.has(Trait::AwaitsNextMessage);
  const bool isLibrarys = isInFramework && isAllLibraries(thread, stack);
  // Not every event loop waits in a selector.
  const bool awaitsEvent = result.isInService && isLibrarys &&
                           !ofAnyFrame.has(Trait::RunsCleanup) && isBareWait(thread, action);
  if (awaitsEvent) result.isInService = false;
  if (awaitsClients || awaitsMessage || awaitsEvent ||
      (isLibrarys && !result.isInService && isRestingService(thread, result, stack))) {
    result.category = Category::Idle;
  } else if (action.kind == Kind::Sleeping || action.isForEver) {
    result.category = Category::Sleeping;
  }
  return result;
}

}  // namespace jdump::analysis
