#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/activity.h"
#include "analysis/wait_graph.h"
#include "jdump/health.h"
#include "jdump/java_thread.h"

namespace jdump::analysis {

struct Edge {
  JavaThread from;
  Dependency dependency;
  std::optional<JavaLocation> waitsAt;
  /// Where the other thread took a monitor, or is initialising a class.
  std::optional<JavaLocation> takenAt;
  /// The function that wants a native mutex.
  std::optional<NativeFrame> waitsIn;
};

struct FullPool {
  PoolWait::Kind kind;
  JavaObject object;
  std::vector<JavaThread> occupants;
  /// Those in the cycle that wait for it.
  std::vector<JavaThread> waiters;
};

/// A pool whose workers are all busy while tasks queue.
struct Saturation {
  const ThreadPool* pool = nullptr;
  /// What its workers' names have in common, such as "exec-*".
  std::string name;
  bool carriesVirtualThreads = false;
};

enum class ShutdownWait { ForHook, ForNonDaemonThreads };

struct GcPressure {
  /// The share of the time that collections took, from 0 to 1.
  double share = 0;
  /// The share is that of the latest full collections, and not of the VM's whole life.
  bool isRecent = false;
  /// The heap, or its old generation.
  HeapUse fullest;
  bool isOldGeneration = false;
};

struct Finding {
  /// The worst first.
  enum class Kind { Deadlock, Starvation, TimedCycle, GcPressure, Saturation, Shutdown };
  static constexpr std::array kKinds{Kind::Deadlock,   Kind::Starvation, Kind::TimedCycle,
                                     Kind::GcPressure, Kind::Saturation, Kind::Shutdown};

  bool isCycle() const { return kind <= Kind::TimedCycle; }

  Kind kind = Kind::Deadlock;
  /// Those in the cycle, the occupants of the pools, or those that keep the VM alive.
  std::vector<JavaThread> threads = {};
  /// Those stuck behind them; for a shutdown, the one that is ending the VM.
  std::vector<JavaThread> blocked = {};
  std::vector<Edge> edges = {};
  std::vector<FullPool> pools = {};
  /// Where its threads are, unless it is a cycle.
  std::vector<ThreadsAtPlace> places = {};
  std::optional<Saturation> saturation = {};
  std::optional<ShutdownWait> shutdown = {};
  std::optional<GcPressure> gcPressure = {};
  std::string signature = {};
};

Edge edgeOf(JavaThread thread, const Dependency& dependency);

/// As in JSON and --fail-on.
std::string_view nameOf(Finding::Kind kind);

/// The cycles of the wait-for graph, the worst kind first.
std::vector<Finding> findWaitCycles(const WaitGraph& graph);

/// Fills `blocked` of each cycle and saturation. A thread that causes a cycle is behind nothing.
void addStuckThreads(std::span<Finding> findings, const WaitGraph& graph);

}  // namespace jdump::analysis
