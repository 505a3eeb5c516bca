#pragma once

#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace jdump::heap {

/// Nodes are numbered in the order in which a depth-first search from node 0 first met them.
using NodeId = std::uint32_t;

/// A list of nodes for each node, all in one array.
class NodeLists {
 public:
  NodeLists() = default;
  /// `entryAt(i)` gives the pair of a node and an entry for its list, for each i below `entries`.
  NodeLists(std::size_t nodes, std::size_t entries, const auto& entryAt)
      : starts_(nodes + 1), entries_(entries) {
    for (std::size_t i = 0; i < entries; ++i) {
      ++starts_[entryAt(i).first];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (std::size_t i = entries; i-- > 0;) {
      const auto [node, entry] = entryAt(i);
      entries_[--starts_[node]] = entry;
    }
  }

  std::span<const NodeId> of(NodeId node) const {
    return std::span(entries_).subspan(starts_[node], starts_[node + 1] - starts_[node]);
  }
  /// For a prefetch in a loop that goes backwards through all the lists.
  NodeId someWayBefore(const NodeId& entry) const {
    constexpr std::ptrdiff_t kDistance = 16;
    return *(&entry - std::min(kDistance, &entry - entries_.data()));
  }

 private:
  std::vector<std::uint32_t> starts_;
  std::vector<NodeId> entries_;
};

/// For each node, the nearest one through which every path from node 0 to it leads. `parents` has
/// the node from which the search first met each, and `otherSources` together where its other
/// edges come from.
std::vector<NodeId> immediateDominators(std::vector<NodeId> parents,
                                        std::span<const NodeLists* const> otherSources);

}  // namespace jdump::heap
