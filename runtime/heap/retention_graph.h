#pragma once

#include <functional>
#include <vector>

#include "runtime/heap/dominators.h"
#include "runtime/heap/heap_trace.h"
#include "util/growing_array.h"

namespace jdump::runtime {

/// Who keeps what alive: the dominator tree of the heap, with retained sizes.
///
/// Most objects have one referrer, and lead only to other objects with one referrer. Such a subtree
/// is dominated by its referrer, so if it is small it is only added to that one's size, and gets no
/// nodes. A map of a million strings gets two nodes.
class RetentionGraph {
 public:
  /// Node 0 is no object. It refers to the roots.
  static constexpr NodeId kTop = 0;

  struct Node {
    Address address = 0;
    /// Until finish(), only of itself and of the subtrees that have no nodes.
    std::uint64_t retainedBytes = 0;
    /// One of its referrers, and the label of that edge. A root's label is its index among the
    /// roots.
    NodeId parent = kTop;
    LabelId label = 0;
  };

  /// The objects for which `needsNode` is true get one, however small they are.
  RetentionGraph(HeapTrace& trace, std::function<bool(const Shape&)> needsNode);

  /// Call it for each stage that is wanted, from HeapTrace::run(), and then finish().
  void add(const TraceStage& stage);
  void finish();

  HeapTrace& trace() const { return trace_; }
  std::span<const Node> nodes() const { return nodes_.all(); }
  NodeId dominatorOf(NodeId node) const { return dominators_[node]; }
  /// Null unless the node is a root.
  const TraceRoot* rootOf(NodeId node) const {
    return nodes_[node].parent == kTop ? &roots_[nodes_[node].label] : nullptr;
  }
  /// Those for which `needsNode` was true.
  std::span<const NodeId> wanted() const { return wanted_; }
  /// Whether an object that the node refers to strongly is part of its size, with no node.
  bool isFoldedInto(NodeId node, Address target) const;
  /// From a root to the node, by the fewest edges.
  std::vector<NodeId> shortestPathTo(NodeId node) const;

 private:
  class Search;
  struct OtherEdge {
    NodeId from;
    NodeId to;
  };

  HeapTrace& trace_;
  std::function<bool(const Shape&)> needsNode_;
  util::GrowingArray<Node> nodes_;
  /// The edges besides those from the parents, until finish() sorts them into `otherSources_`.
  util::GrowingArray<OtherEdge> otherEdges_;
  NodeLists otherSources_;
  std::vector<NodeId> dominators_;
  std::vector<TraceRoot> roots_;
  std::vector<NodeId> wanted_;
  std::size_t nodesOfFirstStage_ = 0;
};

}  // namespace jdump::runtime
