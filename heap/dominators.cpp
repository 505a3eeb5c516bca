// The SEMI-NCA algorithm of Georgiadis, Tarjan and Werneck, with no recursion.
#include "heap/dominators.h"

#include <algorithm>

namespace jdump::heap {
namespace {

/// A node's semidominator is the lowest from which a path leads to it through higher nodes only.
std::vector<NodeId> semidominators(const std::vector<NodeId>& parents,
                                   std::span<const NodeLists* const> otherSources) {
  std::vector<NodeId> semi = parents;
  // A forest of the nodes that are done.
  struct Link {
    NodeId up;
    /// The least semidominator on the way there.
    NodeId lowest;
  };
  std::vector<Link> links(parents.size());
  std::vector<NodeId> way;
  for (auto node = static_cast<NodeId>(parents.size()); node-- > 1;) {
    const auto lowerBy = [&](NodeId source) {
      for (NodeId at = source; at > node && links[at].up > node; at = links[at].up) {
        way.push_back(at);
      }
      for (; !way.empty(); way.pop_back()) {
        Link& link = links[way.back()];
        link = {links[link.up].up, std::min(link.lowest, links[link.up].lowest)};
      }
      semi[node] = std::min(semi[node], source > node ? links[source].lowest : source);
    };
    for (const NodeLists* sources : otherSources) {
      const std::span<const NodeId> list = sources->of(node);
      for (auto source = list.rbegin(); source != list.rend(); ++source) {
        __builtin_prefetch(&links[sources->someWayBefore(*source)]);
        lowerBy(*source);
      }
    }
    links[node] = {parents[node], semi[node]};
  }
  return semi;
}

}  // namespace

// The dominator is the nearest of the parent's that is no higher than the semidominator. Climbing
// one at a time would be quadratic for a long queue whose items are also in a map, so each node has
// a skew-binary jump as well.
std::vector<NodeId> immediateDominators(std::vector<NodeId> parents,
                                        std::span<const NodeLists* const> otherSources) {
  const std::vector<NodeId> semi = semidominators(parents, otherSources);
  std::vector<NodeId> dominators = std::move(parents);
  std::vector<NodeId> jumps(semi.size());
  std::vector<std::uint32_t> depths(semi.size());
  for (NodeId node = 1; node < semi.size(); ++node) {
    NodeId above = dominators[node];
    while (above > semi[node]) {
      above = jumps[above] > semi[node] ? jumps[above] : dominators[above];
    }
    dominators[node] = above;
    depths[node] = depths[above] + 1;
    const NodeId far = jumps[above];
    const bool areEven = depths[above] - depths[far] == depths[far] - depths[jumps[far]];
    jumps[node] = areEven ? jumps[far] : above;
  }
  return dominators;
}

}  // namespace jdump::heap
