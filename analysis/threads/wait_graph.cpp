#include "analysis/threads/wait_graph.h"

#include <algorithm>
#include <unordered_set>

namespace jdump::analysis {
namespace {

Graph withoutEdgesTo(Graph graph, const auto& isLeftOut) {
  for (auto& targets : graph) {
    std::erase_if(targets, isLeftOut);
  }
  return graph;
}

}  // namespace

WaitGraph::WaitGraph(std::span<const JavaThread> threads)
    : threads_(threads), all_(threads.size()), untimed_(threads.size()) {
  for (const JavaThread thread : threads) {
    nodes_.emplace(thread, nodes_.size());
  }
  for (std::size_t node = 0; node < threads.size(); ++node) {
    const JavaThread waiter = threads[node];
    const std::span<const JavaThread> crowd = waiter.readerCrowd();
    for (const Dependency& wait : dependencies_.emplace_back(waiter.briefDependencies())) {
      const bool isForCrowd = !crowd.empty() && wait.kind == Dependency::Kind::ReadLock;
      link(node, isForCrowd ? groupNode(wait.object, crowd) : nodeOf(wait.on), wait.timed);
    }
    if (const auto wait = waiter.poolWait()) {
      const std::size_t pool = groupNode(wait->pool, wait->occupants);
      pools_.try_emplace(pool, *wait);
      link(node, pool, wait->timed);
    }
  }
  waiters_ = reversed(all_);
  if (!pools_.empty()) canGoOn_ = canGoOn(all_);
}

void WaitGraph::link(std::size_t from, std::size_t to, bool timed) {
  all_[from].push_back(to);
  if (!timed) untimed_[from].push_back(to);
}

std::size_t WaitGraph::groupNode(const JavaObject& object, std::span<const JavaThread> members) {
  const auto [entry, isNew] = groups_.try_emplace(object.address(), all_.size());
  const std::size_t node = entry->second;
  if (!isNew) return node;
  all_.emplace_back();
  untimed_.emplace_back();
  for (const JavaThread member : members) {
    link(node, nodeOf(member), false);
  }
  return node;
}

bool WaitGraph::holdsOthersUp(JavaThread thread) const {
  const auto needsWhatItHolds = [&](const Dependency& wait) {
    return wait.on == thread && wait.kind != Dependency::Kind::Join &&
           wait.kind != Dependency::Kind::Future;
  };
  return std::ranges::any_of(waiters_[nodeOf(thread)], [&](std::size_t waiter) {
    return isThread(waiter) ? std::ranges::any_of(dependencies_[waiter], needsWhatItHolds)
                            : !isPool(waiter);
  });
}

std::vector<WaitGraph::Nodes> WaitGraph::threadCycles(Waits waits) const {
  return findCycles(withoutEdgesTo(edges(waits), [&](std::size_t node) { return isPool(node); }));
}

std::vector<WaitGraph::Nodes> WaitGraph::poolCycles(Waits waits) const {
  if (pools_.empty()) return {};
  const std::vector<bool> free = waits == Waits::All ? canGoOn_ : canGoOn(untimed_);
  auto cycles =
      findCycles(withoutEdgesTo(edges(waits), [&](std::size_t node) { return free[node]; }));
  std::erase_if(cycles, [&](const Nodes& cycle) {
    return std::ranges::none_of(cycle, [&](std::size_t node) { return isPool(node); });
  });
  return cycles;
}

// Works backwards from the threads with no known wait, marking each node whose needs can be met.
std::vector<bool> WaitGraph::canGoOn(const Graph& graph) const {
  std::vector<std::size_t> needs(graph.size());
  Nodes freed;
  for (std::size_t node = 0; node < graph.size(); ++node) {
    needs[node] = isPool(node) ? 1 : graph[node].size();
    if (needs[node] == 0) freed.push_back(node);
  }
  const Graph waiters = reversed(graph);
  std::vector<bool> free(graph.size());
  while (!freed.empty()) {
    const std::size_t node = freed.back();
    freed.pop_back();
    free[node] = true;
    for (const std::size_t waiter : waiters[node]) {
      if (needs[waiter] != 0 && --needs[waiter] == 0) freed.push_back(waiter);
    }
  }
  return free;
}

std::vector<JavaThread> WaitGraph::threadsBehind(std::span<const JavaThread> causes) const {
  Nodes pending;
  for (const JavaThread cause : causes) {
    pending.push_back(nodeOf(cause));
  }
  std::unordered_set<std::size_t> seen(pending.begin(), pending.end());
  std::unordered_map<std::size_t, std::size_t> stuckOccupants;
  Nodes found;
  while (!pending.empty()) {
    const std::size_t node = pending.back();
    pending.pop_back();
    for (const std::size_t waiter : waiters_[node]) {
      const bool mayBeServed =
          isPool(waiter) && canGoOn_[waiter] && ++stuckOccupants[waiter] < all_[waiter].size();
      if (mayBeServed || !seen.insert(waiter).second) continue;
      pending.push_back(waiter);
      if (isThread(waiter)) found.push_back(waiter);
    }
  }
  std::sort(found.begin(), found.end());
  std::vector<JavaThread> stuck;
  for (const std::size_t node : found) {
    stuck.push_back(thread(node));
  }
  return stuck;
}

}  // namespace jdump::analysis
