#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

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

struct Finding {
  /// The worst first.
  enum class Kind { Deadlock, Starvation, TimedCycle };
  static constexpr std::array kKinds{Kind::Deadlock, Kind::Starvation, Kind::TimedCycle};

  Kind kind = Kind::Deadlock;
  /// Those in the cycle, or the occupants of the pools that it passes through.
  std::vector<JavaThread> threads = {};
  /// Those stuck behind them.
  std::vector<JavaThread> blocked = {};
  std::vector<Edge> edges = {};
  std::vector<FullPool> pools = {};
  std::string signature = {};
};

/// As in JSON and --fail-on.
std::string_view nameOf(Finding::Kind kind);

/// The cycles of the wait-for graph, the worst kind first.
std::vector<Finding> findWaitCycles(std::span<const JavaThread> threads);

}  // namespace jdump::analysis
