#pragma once

#include <optional>
#include <span>
#include <vector>

#include "jdump/java_thread.h"

namespace jdump::analysis {

/// What a thread is doing, in a few words.
struct ThreadAction {
  enum class Kind {
    Running,
    Native,
    Socket,
    Blocked,
    Parked,
    Waiting,
    Sleeping,
    Selecting,
    AwaitsCarrier,
    Idle,
    Unknown
  };

  Kind kind = Kind::Unknown;
  /// That of its blocker.
  std::optional<JavaClass> type = {};
  /// With no local port, unless it is accepting.
  std::optional<SocketWait> socket = {};
};

struct ThreadsAtPlace {
  struct Share {
    ThreadAction action;
    std::size_t threads = 0;
  };

  std::optional<JavaLocation> place;
  std::vector<JavaThread> threads;
  /// The commonest first.
  std::vector<Share> shares;
};

/// The thread's wait on a socket, which its stack may rule out sooner.
std::optional<SocketWait> socketWaitIn(JavaThread thread, const JavaStack& stack);

/// By their first application frame, the largest group first.
std::vector<ThreadsAtPlace> groupByPlace(std::span<const JavaThread> threads);

/// What one walk of every stack shows.
struct Activity {
  Activity() = default;
  explicit Activity(std::span<const JavaThread> threads);

  std::vector<ThreadsAtPlace> busy;
  /// They wait for a task, a timer or a connection.
  std::vector<JavaThread> idle;
  /// The VM's and the JDK's own, and carriers.
  std::vector<JavaThread> system;
  /// Those of the above that are, or may be, running a task of an executor or a ForkJoinPool.
  std::vector<JavaThread> inTask;
  /// Those that are running the shutdown hooks.
  std::vector<JavaThread> exiting;
  bool hasBrokenStack = false;
};

}  // namespace jdump::analysis
