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
  /// Whether it is a root whose fields are as good as roots themselves.
  bool isClassOrThread(NodeId node) const {
    const TraceRoot* root = node != kTop ? rootOf(node) : nullptr;
    return root != nullptr &&
           (root->via == PathStep::Via::Class || root->via == PathStep::Via::Thread);
  }
  /// Besides its parent, one for each edge. Edges to a root or to an earlier stage are not kept.
  std::span<const NodeId> otherReferrersOf(NodeId node) const { return otherSources_.of(node); }
  /// For a root that is no class or thread: a few referrers, to which other roots of its stage
  /// lead.
  std::vector<NodeId> referrersOfRoot(NodeId root) const;
  /// The first few of its referrers that it does not dominate, one for each edge.
  std::vector<NodeId> outsideReferrersOf(NodeId node, std::size_t most) const;
  /// To the node by the fewest edges, from a root or else from one of its dominators. `avoided`
  /// must not dominate it.
  std::vector<NodeId> shortestPathTo(NodeId node, NodeId from = kTop, NodeId avoided = kTop) const;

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
  /// The referrer, and the root's address.
  std::vector<std::pair<NodeId, Address>> edgesToRoots_;
  NodeLists otherSources_;
  std::vector<NodeId> dominators_;
  std::vector<TraceRoot> roots_;
  std::vector<NodeId> wanted_;
  std::size_t nodesOfFirstStage_ = 0;
};

}  // namespace jdump::runtime
