#pragma once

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
  /// Where the other thread took a monitor.
  std::optional<JavaLocation> takenAt;
};

struct Finding {
  enum class Kind { Deadlock, TimedCycle };

  Kind kind = Kind::Deadlock;
  std::vector<JavaThread> threads;
  /// Those stuck behind them.
  std::vector<JavaThread> blocked;
  std::vector<Edge> edges;
  std::string signature;
};

/// As in JSON and --fail-on.
std::string_view nameOf(Finding::Kind kind);

/// The cycles of the wait-for graph, deadlocks first.
std::vector<Finding> findWaitCycles(std::span<const JavaThread> threads);

}  // namespace jdump::analysis
