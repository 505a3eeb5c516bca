#include "analysis/activity.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <unordered_map>

#include "analysis/places.h"

namespace jdump::analysis {
namespace {

/// What a frame says of its thread.
enum class Role { None, AwaitsWork, Selects, RunsTask, RunsHooks };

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
      {{"io.netty.channel.epoll.Native", "epollWait"}, Role::AwaitsWork},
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

/// One thread, as its stack shows it.
struct Sighting {
  std::optional<JavaLocation> place;
  Doing doing;
  bool isInTask = false;
  bool isExiting = false;
  bool awaitsTask = false;
};

class Observer {
 public:
  Sighting observe(JavaThread thread, const JavaStack& stack) {
    Sighting seen{ownPlace(stack), doingOf(thread, stack)};
    std::optional<JavaLocation> idlePlace;
    bool hasOwnWork = false;
    bool isSelecting = false;
    for (const StackFrame& frame : stack.frames) {
      const Traits traits = traitsOf(frame.location);
      if (traits.role == Role::AwaitsWork && !hasOwnWork && !idlePlace) idlePlace = frame.location;
      isSelecting = isSelecting || traits.role == Role::Selects;
      hasOwnWork = hasOwnWork || traits.role == Role::RunsTask || (traits.isOwn && !isQueue(frame));
      seen.isInTask = seen.isInTask || traits.role == Role::RunsTask;
      seen.isExiting = seen.isExiting || traits.role == Role::RunsHooks;
    }
    const bool isAccepting =
        seen.doing.socket && seen.doing.socket->operation == SocketWait::Operation::Accept;
    const bool isHeldUp = seen.doing.kind == Doing::Kind::Blocked;
    if (idlePlace && !isHeldUp)
      return {idlePlace, {Doing::Kind::Idle}, false, seen.isExiting, true};
    // A task may select too, to wait for one reply.
    if (!seen.isInTask && (isAccepting || isSelecting)) seen.doing.kind = Doing::Kind::Idle;
    return seen;
  }

  /// Whether all its frames are the JDK's.
  bool isJdkAlone(const JavaStack& stack) {
    return std::ranges::none_of(
        stack.frames, [&](const StackFrame& frame) { return traitsOf(frame.location).isOwn; });
  }

 private:
  struct Traits {
    Role role = Role::None;
    /// It is not the JDK's.
    bool isOwn = false;
  };

  // A pool may wait in a queue of its own.
  static bool isQueue(const StackFrame& frame) {
    const std::string& name = frame.location.method.name();
    return name == "take" || name == "poll";
  }

  Traits traitsOf(const JavaLocation& location) {
    const auto [entry, isNew] = traits_.try_emplace(location.method.id());
    if (isNew) entry->second = {roleOf(location.method), isApplication(location.method)};
    return entry->second;
  }

  std::unordered_map<Address, Traits> traits_;
};

class Grouper {
 public:
  void add(JavaThread thread, const Sighting& seen) {
    const Place place =
        seen.place ? Place(seen.place->method.id(), seen.place->line.value_or(-1)) : Place();
    const auto [entry, isNew] = groupIndexes_.try_emplace(place, groups_.size());
    if (isNew) groups_.push_back({seen.place, {}, {}});
    ThreadsAtPlace& group = groups_[entry->second];
    group.threads.push_back(thread);

    const SocketWait socket = seen.doing.socket.value_or(SocketWait());
    const auto [share, isNewShare] = shareIndexes_.try_emplace(
        {entry->second, seen.doing.kind, seen.doing.type ? &seen.doing.type->name() : nullptr,
         socket.operation, socket.peer, socket.localPort, socket.timeout},
        group.shares.size());
    if (isNewShare) group.shares.push_back({seen.doing});
    ++group.shares[share->second].threads;
  }

  std::vector<ThreadsAtPlace> take() {
    for (ThreadsAtPlace& group : groups_) {
      std::stable_sort(group.shares.begin(), group.shares.end(),
                       [](const auto& a, const auto& b) { return a.threads > b.threads; });
    }
    std::stable_sort(groups_.begin(), groups_.end(), [](const auto& a, const auto& b) {
      return a.threads.size() > b.threads.size();
    });
    return std::move(groups_);
  }

 private:
  using Place = std::pair<Address, std::int32_t>;
  using ShareKey = std::tuple<std::size_t, Doing::Kind, const void*, SocketWait::Operation,
                              std::optional<std::string>, std::optional<std::uint16_t>,
                              std::optional<std::chrono::milliseconds>>;

  std::vector<ThreadsAtPlace> groups_;
  std::map<Place, std::size_t> groupIndexes_;
  std::map<ShareKey, std::size_t> shareIndexes_;
};

}  // namespace

std::optional<SocketWait> socketWaitIn(JavaThread thread, const JavaStack& stack) {
  const auto first = std::find_if(stack.frames.begin(), stack.frames.end(), [](const auto& frame) {
    return !isIn(frame.location.method, {"java.lang.", "java.util.", "jdk.internal."});
  });
  const bool isNetworking =
      first != stack.frames.end() && isIn(first->location.method, {"java.net.", "sun.nio.ch."});
  return isNetworking ? thread.socketWait() : std::nullopt;
}

std::vector<ThreadsAtPlace> groupByPlace(std::span<const JavaThread> threads) {
  Observer observer;
  Grouper grouper;
  for (const JavaThread thread : threads) {
    grouper.add(thread, observer.observe(thread, thread.stack()));
  }
  return grouper.take();
}

Activity::Activity(std::span<const JavaThread> threads) {
  Observer observer;
  Grouper grouper;
  for (const JavaThread thread : threads) {
    const JavaStack stack = thread.stack();
    const Sighting seen = observer.observe(thread, stack);
    hasBrokenStack = hasBrokenStack || stack.end != StackEnd::Complete;
    if (seen.isInTask) inTask.push_back(thread);
    if (seen.isExiting) exiting.push_back(thread);
    // The JDK's services spend their lives waiting, some of them in a native method.
    const bool isAtWork = seen.isInTask || seen.isExiting || stack.end != StackEnd::Complete ||
                          seen.doing.kind == Doing::Kind::Blocked ||
                          seen.doing.kind == Doing::Kind::Socket ||
                          (seen.doing.kind == Doing::Kind::Running && !stack.frames.empty() &&
                           !stack.frames.front().location.method.isNative());
    if (thread.mountedThread() || (!isAtWork && !seen.awaitsTask && observer.isJdkAlone(stack))) {
      system.push_back(thread);
    } else if (seen.doing.kind == Doing::Kind::Idle) {
      idle.push_back(thread);
    } else {
      grouper.add(thread, seen);
    }
  }
  busy = grouper.take();
}

}  // namespace jdump::analysis
