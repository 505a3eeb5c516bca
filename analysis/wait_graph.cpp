#include "analysis/wait_graph.h"

#include <algorithm>

namespace jdump::analysis {
namespace {

Graph without(Graph graph, const auto& isLeftOut) {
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
    for (const Dependency& dependency : dependencies_.emplace_back(threads[node].dependencies())) {
      link(node, nodeOf(dependency.on), dependency.timed);
    }
    if (const auto wait = threads[node].poolWait()) link(node, addPool(*wait), wait->timed);
  }
  waiters_ = reversed(all_);
}

void WaitGraph::link(std::size_t from, std::size_t to, bool timed) {
  all_[from].push_back(to);
  if (!timed) untimed_[from].push_back(to);
}

std::size_t WaitGraph::addPool(const PoolWait& wait) {
  const auto known = std::find_if(pools_.begin(), pools_.end(),
                                  [&](const PoolWait& other) { return other.pool == wait.pool; });
  const std::size_t node = threads_.size() + static_cast<std::size_t>(known - pools_.begin());
  if (known != pools_.end()) return node;
  pools_.push_back(wait);
  all_.emplace_back();
  untimed_.emplace_back();
  for (const JavaThread occupant : wait.occupants) {
    link(node, nodeOf(occupant), false);
  }
  return node;
}

std::vector<WaitGraph::Nodes> WaitGraph::threadCycles(Waits waits) const {
  return findCycles(without(edges(waits), [&](std::size_t node) { return isPool(node); }));
}

std::vector<WaitGraph::Nodes> WaitGraph::poolCycles(Waits waits) const {
  if (pools_.empty()) return {};
  const std::vector<bool> free = canGoOn(edges(waits));
  auto cycles = findCycles(without(edges(waits), [&](std::size_t node) { return free[node]; }));
  std::erase_if(cycles, [&](const Nodes& cycle) {
    return !isPool(*std::max_element(cycle.begin(), cycle.end()));
  });
  return cycles;
}

// Freedom spreads backwards from the threads that wait for nothing that is known.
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

WaitGraph::Nodes WaitGraph::behind(const Nodes& nodes) const {
  Nodes found = reachableFrom(waiters_, nodes);
  std::sort(found.begin(), found.end());
  return found;
}

}  // namespace jdump::analysis
