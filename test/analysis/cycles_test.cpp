#include "analysis/threads/graph_cycles.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

namespace jdump::test {
namespace {

using analysis::findCycles;
using analysis::Graph;
using NodeSets = std::set<std::set<std::size_t>>;

NodeSets byTransitiveClosure(const Graph& graph) {
  const std::size_t size = graph.size();
  std::vector<std::set<std::size_t>> reaches;
  for (const auto& targets : graph) {
    reaches.emplace_back(targets.begin(), targets.end());
  }
  for (std::size_t via = 0; via < size; ++via) {
    for (auto& reached : reaches) {
      if (reached.contains(via)) reached.merge(std::set(reaches[via]));
    }
  }
  NodeSets groups;
  for (std::size_t node = 0; node < size; ++node) {
    std::set<std::size_t> group = reaches[node];
    std::erase_if(group, [&](std::size_t other) { return !reaches[other].contains(node); });
    if (!group.empty()) groups.insert(group);
  }
  return groups;
}

TEST(Cycles, AreEachFoundOnceInRandomGraphs) {
  std::mt19937 random(3);
  for (int round = 0; round < 2000; ++round) {
    Graph graph(1 + random() % 10);
    for (std::size_t edges = random() % 14; edges > 0; --edges) {
      graph[random() % graph.size()].push_back(random() % graph.size());
    }
    NodeSets found;
    for (const auto& cycle : findCycles(graph)) {
      ASSERT_TRUE(found.emplace(cycle.begin(), cycle.end()).second);
    }
    ASSERT_EQ(found, byTransitiveClosure(graph)) << "round " << round;
  }
}

TEST(Cycles, FollowTheirEdgesAndLeaveOutTheirTails) {
  EXPECT_EQ(findCycles({{1}, {3}, {1}, {2}, {4}}), (Graph{{1, 3, 2}, {4}}));
}

TEST(Cycles, MayBeVeryLong) {
  Graph ring(300'000);
  for (std::size_t node = 0; node < ring.size(); ++node) {
    ring[node] = {(node + 1) % ring.size()};
  }
  EXPECT_EQ(findCycles(ring).at(0).size(), ring.size());
}

}  // namespace
}  // namespace jdump::test
