#include "analysis/findings/finding_kinds.h"

#include <algorithm>
#include <array>

#include "analysis/how_much.h"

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

bool countsInCrash(const FindingKind& kind, const MemoryCheck& memory) {
  return kind.inCrash == FindingKind::InCrash::Counts ||
         (kind.inCrash == FindingKind::InCrash::CountsIfOutOfMemory && memory.exhausted);
}

bool causes(const Finding& cause, const Finding& effect) {
  std::unordered_set<JavaThread> stopped(cause.threads.begin(), cause.threads.end());
  const auto isStopped = [&](JavaThread thread) { return stopped.contains(thread); };
  stopped.insert(cause.blocked.begin(), cause.blocked.end());
  if (std::ranges::any_of(effect.heldUpBy, isStopped)) return true;
  stopped = {cause.blocked.begin(), cause.blocked.end()};
  return std::ranges::any_of(effect.threads, isStopped);
}

// A cycle has no cause outside itself, and the order of the kinds already has it first.
void putCausesFirst(std::vector<Finding>& findings) {
  constexpr std::ptrdiff_t kMostCompared = 16;
  const auto end = findings.begin() + std::min(std::ssize(findings), kMostCompared);
  for (auto later = findings.begin(); later != end; ++later) {
    const auto effect = std::find_if(findings.begin(), later, [&](const Finding& earlier) {
      return earlier.explanation() != nullptr && causes(*later, earlier) &&
             !causes(earlier, *later);
    });
    std::rotate(effect, later, later + 1);
  }
}

}  // namespace

std::unordered_set<JavaThread> threadsExplainedBy(std::span<const Finding> findings,
                                                  const WaitGraph& graph) {
  std::vector<JavaThread> causes;
  for (const Finding& finding : findings) {
    causes.insert(causes.end(), finding.threads.begin(), finding.threads.end());
    causes.insert(causes.end(), finding.blocked.begin(), finding.blocked.end());
  }
  const std::vector<JavaThread> behind = graph.threadsBehind(causes);
  std::unordered_set<JavaThread> all(behind.begin(), behind.end());
  all.insert(causes.begin(), causes.end());
  return all;
}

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
    if ((observed.hasCrashed() || observed.isExiting()) && !countsInCrash(kind, observed.memory))
      continue;
    for (Finding& finding : kind.find(observed, all)) {
      finding.kind = &kind;
      if (finding.next.empty() && !kind.next.empty()) finding.next = {std::string(kind.next)};
      all.push_back(std::move(finding));
    }
  }
  addBlockedThreads(all, observed.graph);
  putCausesFirst(all);
  // No report shows more.
  for (Finding& finding : std::span(all).first(std::min(all.size(), kMostFindings))) {
    if (finding.kind->explain != nullptr) finding.kind->explain(finding, observed);
  }
  return all;
}

}  // namespace jdump::analysis
