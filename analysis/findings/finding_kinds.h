#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "analysis/findings/finding.h"
#include "analysis/threads/wait_graph.h"
#include "jdump/health.h"

namespace jdump::analysis {

/// What a kind of finding may go by.
struct Observations {
  /// The Java threads. The graph has the native ones too.
  std::span<const JavaThread> threads;
  const WaitGraph& graph;
  const Activity& activity;
  const Health& health;
  bool hasCrashed;
};

struct FindingKind {
  enum class Needs {
    WaitGraph,  ///< It is sought for every report.
    AllStacks,  ///< It needs the activity or the health, which a plain listing goes without.
  };
  enum class Blocked {
    ByWaitGraph,  ///< All that wait, directly or not, for the finding's threads.
    AsFound,      ///< Those that `find` names.
  };

  /// As in JSON, in signatures and for --fail-on.
  std::string_view name;
  /// The capitals with which the text report begins.
  std::string_view title;
  Needs needs;
  Blocked blocked;
  /// `worse` are the findings of the kinds before it, so that it need not repeat them.
  std::vector<Finding> (*find)(const Observations& observed, std::span<const Finding> worse);
};

/// Those of finding_kinds.def, in its order.
std::span<const FindingKind> findingKinds();

/// The findings of every kind that needs no more than is `available`, the worst kind first.
std::vector<Finding> findAll(const Observations& observed, FindingKind::Needs available);

}  // namespace jdump::analysis
