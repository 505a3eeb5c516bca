#pragma once

#include <vector>

#include "heap/dominators.h"
#include "heap/heap_trace.h"
#include "util/growing_array.h"

namespace jdump::heap {

/// Who keeps what alive, for the stages of a trace that follow references of one strength.
///
/// Most objects have one referrer, and lead only to other objects with one referrer. Such a subtree
/// is dominated by its referrer, so if it is small it is folded into that one's size, and gets no
/// nodes. A map of a million strings gets two nodes.
///
/// The subtree may also refer to popular objects, such as a class or an empty list, that have a
/// node already. It dominates none of those, so its edges to them can start at its referrer.
class RetentionGraph {
 public:
  /// Node 0 is no object. It refers to the roots.
  static constexpr NodeId kTop = 0;
  /// A subtree of this size is never folded.
  static constexpr std::uint64_t kFoldedBelow = 1024;

  /// An object with more referrers is popular: no single one of them is to blame for it.
  static constexpr std::size_t kMostReferrers = 64;

  struct Node {
    Address address = 0;
    /// With the subtrees that are folded into it.
    std::uint64_t bytes = 0;
    /// One of its referrers, and the label of that edge. A root's label is its index among the
    /// roots.
    NodeId parent = kTop;
    LabelId label = 0;
  };
  struct NodeEdge {
    NodeId from;
    NodeId to;
  };

  /// The graphs of the stronger references must have been built, since it leaves out their objects.
  RetentionGraph(const HeapTrace& trace, ReferenceStrength followed, TraceProgress& progress);

  ObjectGraph& graph() const { return trace_.graph(); }
  std::span<const Node> nodes() const { return nodes_.all(); }
  /// Null unless the node is a root.
  const TraceRoot* rootOf(NodeId node) const {
    return nodes_[node].parent == kTop ? &roots_[nodes_[node].label] : nullptr;
  }
  /// The classes, direct buffers and ThreadLocals, each of which has a node however small it is.
  std::span<const NodeId> notableNodes() const { return notable_; }
  /// For an edge of one of its objects: whether the target is folded, and so has no other referrer.
  bool leadsToFolded(const Edge& edge) const;
  /// Whether it is a root whose fields are as good as roots themselves.
  bool isClassOrThread(NodeId node) const {
    const TraceRoot* root = node != kTop ? rootOf(node) : nullptr;
    return root != nullptr &&
           (root->via == PathStep::Via::Class || root->via == PathStep::Via::Thread);
  }
  /// Besides its parent. Edges to a root or to an earlier stage are not here.
  std::span<const NodeId> otherReferrersOf(NodeId node) const { return otherSources_.of(node); }
  /// The first of those, one for each edge. A later one may refer to it through folded objects.
  std::span<const NodeId> directReferrersOf(NodeId node) const {
    const auto all = otherReferrersOf(node);
    return all.first(std::min(all.size(), kMostReferrers));
  }
  const NodeLists& otherReferrers() const { return otherSources_; }
  /// From the frames, and from what only they lead to, to the objects of earlier stages.
  std::span<const NodeEdge> edgesFromFrames() const { return edgesFromFrames_.all(); }
  /// For a root that is no class or thread: a few referrers, to which other roots of its stage
  /// lead.
  std::vector<NodeId> referrersOfRoot(NodeId root) const;
  /// To the node by the fewest edges, from a root or else from one of its dominators. `avoided`
  /// must not dominate it.
  std::vector<NodeId> shortestPathTo(NodeId node, NodeId from = kTop, NodeId avoided = kTop) const;

 private:
  class Search;

  const HeapTrace& trace_;
  ReferenceStrength followed_;
  util::GrowingArray<Node> nodes_;
  NodeLists otherSources_;
  util::GrowingArray<NodeEdge> edgesFromFrames_;
  /// The referrer, and the root's address.
  std::vector<std::pair<NodeId, Address>> edgesToRoots_;
  std::vector<TraceRoot> roots_;
  std::vector<NodeId> notable_;
};

}  // namespace jdump::heap
