#include "analysis/threads/thread_classifier.h"

#include <algorithm>

#include "analysis/threads/frame_selection.h"

namespace jdump::analysis {
namespace {

bool anyFrameHas(const JavaStack& stack, Trait trait) {
  return std::ranges::any_of(stack.frames, [&](const StackFrame& frame) {
    return hasTrait(frame.location.method, trait);
  });
}

ThreadAction actionOf(JavaThread thread, const JavaStack& stack) {
  using Kind = ThreadAction::Kind;
  const auto state = thread.state();
  if (!state) return {};
  if (auto socket = socketWaitIn(thread, stack)) {
    if (socket->operation != SocketWait::Operation::Accept) socket->localPort.reset();
    return {Kind::Socket, std::nullopt, std::move(socket)};
  }
  if (state->has(ThreadState::Runnable) && thread.isVirtual() && !thread.carrier())
    return {Kind::AwaitsCarrier};
  if (state->has(ThreadState::Runnable))
    return {state->has(ThreadState::InNative) ? Kind::Native : Kind::Running};
  const auto blocker = thread.blocker().valueOr(std::nullopt);
  const auto type = blocker ? blocker->object.javaClass() : std::nullopt;
  if (state->has(ThreadState::BlockedOnMonitorEnter)) return {Kind::Blocked, type};
  // A virtual thread sleeps by parking.

  if (!blocker && anyFrameHas(stack, Trait::Sleeps)) return {Kind::Sleeping};
  if (state->has(ThreadState::Parked)) return {Kind::Parked, type};
  return {state->has(ThreadState::Waiting) ? Kind::Waiting : Kind::Unknown, type};
}

// The JDK's services spend their lives waiting, some of them in a native method.
bool isAtWork(const Classification& classification, const JavaStack& stack) {
  using enum ThreadAction::Kind;
  const ThreadAction::Kind kind = classification.action.kind;
  const bool runsJava =
      kind == Running && !stack.frames.empty() && !stack.frames.front().location.method.isNative();
  return classification.isInTask || classification.isExiting || stack.end != StackEnd::Complete ||
         runsJava || kind == Blocked || kind == Socket || kind == AwaitsCarrier;
}

/// The frame in which the thread waits for work; none if a newer frame is doing work.
std::optional<JavaLocation> idlePlaceOf(const JavaStack& stack) {
  for (const StackFrame& frame : stack.frames) {
    const JavaMethod method = frame.location.method;
    if (hasTrait(method, Trait::AwaitsWork)) return frame.location;
    // A pool may wait in a queue of its own.
    const bool mayBeWaiting =
        hasTrait(method, Trait::OfJdk) || method.name() == "take" || method.name() == "poll";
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

}  // namespace

Classification classify(JavaThread thread, const JavaStack& stack) {
  using Category = Classification::Category;
  backend::MethodTraits ofAnyFrame;
  for (const StackFrame& frame : stack.frames) {
    ofAnyFrame.add(frame.location.method.traits());
  }
  Classification classification{.place = userCodePlace(stack),
                                .action = actionOf(thread, stack),
                                .isInTask = ofAnyFrame.has(Trait::RunsTask),
                                .isExiting = ofAnyFrame.has(Trait::RunsShutdownHooks)};
  const bool isSelecting =
      classification.action.kind == ThreadAction::Kind::Native && ofAnyFrame.has(Trait::Selects);
  if (isSelecting) classification.action.kind = ThreadAction::Kind::Selecting;
  const bool isAccepting = classification.action.socket &&
                           classification.action.socket->operation == SocketWait::Operation::Accept;

  const auto idlePlace =
      classification.action.kind != ThreadAction::Kind::Blocked ? idlePlaceOf(stack) : std::nullopt;
  if (idlePlace && !thread.mountedThread())
    return {idlePlace, {ThreadAction::Kind::Idle}, Category::Idle};

  const StackFrame* outsideJdk = newestOutsideJdk(stack);
  const bool isInFramework =
      outsideJdk == nullptr || hasTrait(outsideJdk->location.method, Trait::OfFramework);
  if (thread.mountedThread() || (outsideJdk == nullptr && !isAtWork(classification, stack))) {
    classification.category = Category::System;
  } else if ((isAccepting || isSelecting) && !classification.isInTask && isInFramework) {
    // A task, or the application's own code, may be waiting for one reply that never comes.
    classification.category = Category::Idle;
  }
  return classification;
}

}  // namespace jdump::analysis
