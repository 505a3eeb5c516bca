#include "analysis/threads/graph_cycles.h"

#include <algorithm>

namespace jdump::analysis {
namespace {

/// Without recursion, since a chain of waits can be as long as there are threads.
void depthFirst(const Graph& graph, std::size_t start, const auto& enter, const auto& leave) {
  if (!enter(start)) return;
  std::vector<std::pair<std::size_t, std::size_t>> path{{start, 0}};
  while (!path.empty()) {
    auto& [node, nextEdge] = path.back();
    if (nextEdge == graph[node].size()) {
      leave(node);
      path.pop_back();
    } else if (const std::size_t target = graph[node][nextEdge++]; enter(target)) {
      path.emplace_back(target, 0);
    }
  }
}

void ignore(std::size_t /*node*/) {}

}  // namespace

Graph reversed(const Graph& graph) {
  Graph result(graph.size());
  for (std::size_t node = 0; node < graph.size(); ++node) {
    for (const std::size_t target : graph[node]) {
      result[target].push_back(node);
    }
  }
  return result;
}

// Kosaraju's algorithm for strongly connected components.
std::vector<std::vector<std::size_t>> findCycles(const Graph& graph) {
  constexpr auto kNone = static_cast<std::size_t>(-1);
  std::vector<std::size_t> label(graph.size(), kNone);
  const auto relabel = [&](std::size_t node, std::size_t from, std::size_t to) {
    if (label[node] != from) return false;
    label[node] = to;
    return true;
  };

  const std::size_t finished = graph.size();
  std::vector<std::size_t> order;
  for (std::size_t start = 0; start < graph.size(); ++start) {
    depthFirst(
        graph, start, [&](std::size_t node) { return relabel(node, kNone, finished); },
        [&](std::size_t node) { order.push_back(node); });
  }
  const Graph backwards = reversed(graph);
  for (auto root = order.rbegin(); root != order.rend(); ++root) {
    depthFirst(
        backwards, *root, [&](std::size_t node) { return relabel(node, finished, *root); }, ignore);
  }

  std::vector<std::vector<std::size_t>> cycles;
  for (std::size_t start = 0; start < graph.size(); ++start) {
    const std::size_t component = label[start];
    if (component == kNone) continue;
    std::vector<std::size_t> members;
    const auto collect = [&](std::size_t node) {
      if (!relabel(node, component, kNone)) return false;
      members.push_back(node);
      return true;
    };
    depthFirst(graph, start, collect, ignore);
    const bool loops = std::count(graph[start].begin(), graph[start].end(), start) != 0;
    if (members.size() > 1 || loops) cycles.push_back(std::move(members));
  }
  return cycles;
}

}  // namespace jdump::analysis
