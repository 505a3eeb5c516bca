#include "analysis/findings/finding_kinds.h"

#include <array>
#include <unordered_set>

namespace jdump::analysis {

#define FINDING_KIND(function) FindingKind function();
#include "analysis/findings/finding_kinds.def"
#undef FINDING_KIND

namespace {

// A thread that is part of any cycle is never listed as blocked by a finding.
void addBlockedThreads(std::span<Finding> findings, const WaitGraph& graph) {
  std::unordered_set<JavaThread> inCycles;
  for (const Finding& finding : findings) {
    if (finding.cycle() != nullptr) inCycles.insert(finding.threads.begin(), finding.threads.end());
  }
  for (Finding& finding : findings) {
    if (finding.kind->blocked != FindingKind::Blocked::ByWaitGraph) continue;
    finding.blocked = graph.threadsBehind(finding.threads);
    std::erase_if(finding.blocked, [&](JavaThread thread) { return inCycles.contains(thread); });
  }
}

}  // namespace

std::span<const FindingKind> findingKinds() {
  static const std::array kKinds{
#define FINDING_KIND(function) function(),
#include "analysis/findings/finding_kinds.def"
#undef FINDING_KIND
  };
  return kKinds;
}

std::vector<Finding> findAll(const Observations& observed, FindingKind::Needs available) {
  std::vector<Finding> all;
  for (const FindingKind& kind : findingKinds()) {
    if (kind.needs == FindingKind::Needs::AllStacks && available != kind.needs) continue;
    for (Finding& finding : kind.find(observed, all)) {
      finding.kind = &kind;
      all.push_back(std::move(finding));
    }
  }
  addBlockedThreads(all, observed.graph);
  return all;
}

}  // namespace jdump::analysis
