#include "analysis/findings.h"

#include <algorithm>
#include <array>
#include <unordered_set>
#include <utility>

#include "analysis/places.h"
#include "analysis/signatures.h"

namespace jdump::analysis {
namespace {

using Nodes = WaitGraph::Nodes;

std::optional<JavaLocation> takingPlace(const Dependency& dependency) {
  if (dependency.kind == Dependency::Kind::Monitor)
    return lockingPlace(dependency.on.stack(), dependency.object);
  const auto type = dependency.object.representedClass();
  const bool isInitializing = dependency.kind == Dependency::Kind::ClassInitialization && type;
  return isInitializing ? initializingPlace(dependency.on.stack(), *type) : std::nullopt;
}

class Finder {
 public:
  explicit Finder(const WaitGraph& graph) : graph_(graph) {}

  std::vector<Finding> find() && {
    using enum WaitGraph::Waits;
    add(Finding::Kind::Deadlock, graph_.threadCycles(Untimed));
    add(Finding::Kind::Starvation, graph_.poolCycles(Untimed));
    add(Finding::Kind::TimedCycle, graph_.threadCycles(All));
    add(Finding::Kind::TimedCycle, graph_.poolCycles(All));
    return std::move(findings_);
  }

 private:
  void add(Finding::Kind kind, const std::vector<Nodes>& cycles) {
    for (const Nodes& cycle : cycles) {
      // A thread that only a timeout ties to a finding counts as stuck behind it.
      const auto isKnown = [&](std::size_t node) { return causes_.contains(node); };
      if (kind == Finding::Kind::TimedCycle && std::any_of(cycle.begin(), cycle.end(), isKnown))
        continue;
      for (const JavaThread thread : findings_.emplace_back(describe(kind, cycle)).threads) {
        causes_.insert(graph_.nodeOf(thread));
      }
    }
  }

  Finding describe(Finding::Kind kind, const Nodes& cycle) const {
    Finding finding{.kind = kind};
    const std::unordered_set<std::size_t> members(cycle.begin(), cycle.end());
    for (const std::size_t node : cycle) {
      if (graph_.isPool(node)) {
        finding.pools.push_back(describePool(node, members));
        continue;
      }
      const JavaThread thread = finding.threads.emplace_back(graph_.thread(node));
      for (const Dependency& dependency : graph_.dependencies(node)) {
        if (members.contains(graph_.nodeOf(dependency.on)))
          finding.edges.push_back(edgeOf(thread, dependency));
      }
    }
    if (!finding.pools.empty()) finding.threads.clear();
    for (const FullPool& pool : finding.pools) {
      finding.threads.insert(finding.threads.end(), pool.occupants.begin(), pool.occupants.end());
    }
    finding.signature = signatureOf(finding);
    return finding;
  }

  FullPool describePool(std::size_t node, const std::unordered_set<std::size_t>& cycle) const {
    const PoolWait& wait = graph_.pool(node);
    FullPool pool{wait.kind, wait.pool, {wait.occupants.begin(), wait.occupants.end()}, {}};
    std::sort(pool.occupants.begin(), pool.occupants.end(),
              [](JavaThread a, JavaThread b) { return a.id() < b.id(); });
    for (const std::size_t waiter : graph_.waitersOf(node)) {
      if (cycle.contains(waiter)) pool.waiters.push_back(graph_.thread(waiter));
    }
    return pool;
  }

  const WaitGraph& graph_;
  std::vector<Finding> findings_;
  std::unordered_set<std::size_t> causes_;
};

}  // namespace

Edge edgeOf(JavaThread thread, const Dependency& dependency) {
  const JavaStack stack =
      thread.stack({.nativeFrames = dependency.kind == Dependency::Kind::NativeMutex});
  const NativeFrame* caller = newestOutsideSystem(stack);
  return {thread, dependency, waitingPlace(stack), takingPlace(dependency),
          caller != nullptr ? std::optional(*caller) : std::nullopt};
}

std::string_view nameOf(Finding::Kind kind) {
  constexpr std::array kNames{"deadlock",    "starvation", "timed_cycle",
                              "gc_pressure", "saturation", "shutdown"};
  return kNames.at(static_cast<std::size_t>(kind));
}

std::vector<Finding> findWaitCycles(const WaitGraph& graph) { return Finder(graph).find(); }

void addStuckThreads(std::span<Finding> findings, const WaitGraph& graph) {
  std::unordered_set<JavaThread> inCycles;
  for (const Finding& finding : findings) {
    if (finding.isCycle()) inCycles.insert(finding.threads.begin(), finding.threads.end());
  }
  for (Finding& finding : findings) {
    if (!finding.isCycle() && !finding.saturation) continue;
    finding.blocked = graph.behind(finding.threads);
    std::erase_if(finding.blocked, [&](JavaThread thread) { return inCycles.contains(thread); });
  }
}

}  // namespace jdump::analysis
