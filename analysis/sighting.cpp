#include "analysis/sighting.h"

#include <algorithm>
#include <map>

#include "analysis/places.h"

namespace jdump::analysis {
namespace {

using Role = Observer::Role;

Role roleOf(JavaMethod method) {
  using Name = std::pair<std::string_view, std::string_view>;
  static const std::map<Name, Role> kRoles{
      {{"java.util.concurrent.ThreadPoolExecutor", "getTask"}, Role::AwaitsWork},
      {{"java.util.concurrent.ThreadPoolExecutor", "runWorker"}, Role::RunsTask},
      {{"org.apache.tomcat.util.threads.ThreadPoolExecutor", "getTask"}, Role::AwaitsWork},
      {{"org.apache.tomcat.util.threads.ThreadPoolExecutor", "runWorker"}, Role::RunsTask},
      {{"java.util.concurrent.ForkJoinPool", "runWorker"}, Role::AwaitsWork},
      {{"java.util.concurrent.ForkJoinTask", "doExec"}, Role::RunsTask},
      {{"java.util.concurrent.DelayScheduler", "loop"}, Role::AwaitsWork},
      {{"java.util.TimerThread", "mainLoop"}, Role::AwaitsWork},
      {{"org.apache.catalina.core.StandardServer", "await"}, Role::AwaitsWork},
      {{"org.eclipse.jetty.util.thread.QueuedThreadPool$Runner", "idleJobPoll"}, Role::AwaitsWork},
      {{"sun.nio.ch.EPollPort$EventHandlerTask", "run"}, Role::AwaitsWork},
      {{"java.lang.ProcessHandleImpl", "waitForProcessExit0"}, Role::AwaitsWork},
      {{"java.lang.UNIXProcess", "waitForProcessExit"}, Role::AwaitsWork},
      {{"io.netty.channel.epoll.Native", "epollWait"}, Role::Selects},
      {{"sun.nio.ch.SelectorImpl", "lockAndDoSelect"}, Role::Selects},
      {{"java.lang.Shutdown", "runHooks"}, Role::RunsHooks}};
  const auto found = kRoles.find({method.declaringClass().name(), method.name()});
  return found != kRoles.end() ? found->second : Role::None;
}

Doing doingOf(JavaThread thread, const JavaStack& stack) {
  using Kind = Doing::Kind;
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
  const auto isSleep = [](const StackFrame& frame) {
    const JavaMethod method = frame.location.method;
    return method.name() == "sleep" && method.declaringClass().name() == "java.lang.Thread";
  };
  if (!blocker && std::ranges::any_of(stack.frames, isSleep)) return {Kind::Sleeping};
  if (state->has(ThreadState::Parked)) return {Kind::Parked, type};
  return {state->has(ThreadState::Waiting) ? Kind::Waiting : Kind::Unknown, type};
}

// The JDK's services spend their lives waiting, some of them in a native method.
bool isAtWork(const Sighting& seen, const JavaStack& stack) {
  using enum Doing::Kind;
  const Doing::Kind kind = seen.doing.kind;
  const bool runsJava =
      kind == Running && !stack.frames.empty() && !stack.frames.front().location.method.isNative();
  return seen.isInTask || seen.isExiting || stack.end != StackEnd::Complete || runsJava ||
         kind == Blocked || kind == Socket || kind == AwaitsCarrier;
}

}  // namespace

Observer::Traits Observer::traitsOf(JavaMethod method) {
  const auto [entry, isNew] = traits_.try_emplace(method.id());
  if (isNew) entry->second = {roleOf(method), isOfJdk(method), isOfFramework(method)};
  return entry->second;
}

std::optional<JavaLocation> Observer::idlePlaceOf(const JavaStack& stack) {
  for (const StackFrame& frame : stack.frames) {
    const Traits traits = traitsOf(frame.location.method);
    if (traits.role == Role::AwaitsWork) return frame.location;
    // A pool may wait in a queue of its own.
    const std::string& name = frame.location.method.name();
    if (traits.role == Role::RunsTask || (!traits.isOfJdk && name != "take" && name != "poll"))
      break;
  }
  return std::nullopt;
}

bool Observer::isInFramework(const JavaStack& stack) {
  for (const StackFrame& frame : stack.frames) {
    const Traits traits = traitsOf(frame.location.method);
    if (!traits.isOfJdk) return traits.isOfFramework;
  }
  return true;
}

Sighting Observer::observe(JavaThread thread, const JavaStack& stack) {
  using Standing = Sighting::Standing;
  Sighting seen{ownPlace(stack), doingOf(thread, stack)};
  bool isSelecting = false;
  bool isJdkAlone = true;
  for (const StackFrame& frame : stack.frames) {
    const Traits traits = traitsOf(frame.location.method);
    isSelecting = isSelecting || traits.role == Role::Selects;
    isJdkAlone = isJdkAlone && traits.isOfJdk;
    seen.isInTask = seen.isInTask || traits.role == Role::RunsTask;
    seen.isExiting = seen.isExiting || traits.role == Role::RunsHooks;
  }
  isSelecting = isSelecting && seen.doing.kind == Doing::Kind::Native;
  if (isSelecting) seen.doing.kind = Doing::Kind::Selecting;
  const bool isAccepting =
      seen.doing.socket && seen.doing.socket->operation == SocketWait::Operation::Accept;
  const auto idlePlace =
      seen.doing.kind != Doing::Kind::Blocked ? idlePlaceOf(stack) : std::nullopt;
  if (idlePlace && !thread.mountedThread()) return {idlePlace, {Doing::Kind::Idle}, Standing::Idle};
  if (thread.mountedThread() || (isJdkAlone && !isAtWork(seen, stack))) {
    seen.standing = Standing::System;
  } else if ((isAccepting || isSelecting) && !seen.isInTask && isInFramework(stack)) {
    // A task, or the application's own code, may be waiting for one reply that never comes.
    seen.standing = Standing::Idle;
  }
  return seen;
}

}  // namespace jdump::analysis
