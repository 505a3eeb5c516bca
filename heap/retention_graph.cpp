#include "heap/retention_graph.h"

#include <array>
#include <bit>
#include <bitset>
#include <deque>
#include <unordered_map>

#include "heap/linked_classes.h"

namespace jdump::heap {
namespace {

/// With what its dominators take.
constexpr std::uint64_t kBytesPerNode = 48;
constexpr std::uint64_t kBytesPerEdge = 12;

std::uint64_t sharedBelowRoots(const TraceBits& group) { return group.shared & ~group.isRoot; }

bool isNotable(const Shape& shape) {
  using enum javalib::HeapRole;
  return shape.role == Mirror || shape.role == DirectBuffer || shape.role == ThreadLocal;
}

}  // namespace

/// The depth-first search that makes the nodes.
class RetentionGraph::Search {
 public:
  Search(RetentionGraph& graph, util::GrowingArray<NodeEdge>& otherEdges, TraceProgress& progress)
      : graph_(graph), otherEdges_(otherEdges), progress_(progress) {
    std::uint64_t shared = 0;
    sharedBefore_.reserve(marks_.all().size());
    for (const TraceBits& group : marks_.all()) {
      sharedBefore_.push_back(static_cast<std::uint32_t>(shared));
      if (const std::uint64_t bits = sharedBelowRoots(group); bits != 0)
        shared += static_cast<unsigned>(std::popcount(bits));
    }
    const std::uint64_t edges = graph.trace_.marked().repeatedEdges;
    if (std::max(mostNodes_, edges) >= UINT32_MAX)
      spi::overLimit("the heap has more than {} objects or references", UINT32_MAX);
    requireMemory(marks_.all().size_bytes() + shared * (kBytesPerNode + kBytesPerEdge));
    shared_.resize(shared);
  }

  void through(const TraceStage& stage) {
    firstOfStage_ = static_cast<NodeId>(nodes_.size());
    isOfFrames_ = stage.kind == TraceStage::Kind::Frames;
    watchEdgesTo(stage.roots);
    for (const Address object : stage.sharedRoots) {
      if (const NodeId node = sharedAt(bytes_.find(object).index).node; node != kTop)
        graph_.edgesFromFrames_.push({kTop, node});
    }
    for (const TraceRoot& root : stage.roots) {
      from(root);
    }
  }

  const LinkedClasses& links() const { return links_; }

 private:
  void watchEdgesTo(std::span<const TraceRoot> roots) {
    edgesByRoot_.clear();
    mayBeRoot_.reset();
    for (const TraceRoot& root : roots) {
      const std::uint64_t index = bytes_.find(root.object).index;
      if (root.via == PathStep::Via::Class || root.via == PathStep::Via::Thread ||
          !marks_.has(&TraceBits::shared, index))
        continue;
      edgesByRoot_.emplace(root.object, 0);
      mayBeRoot_[index % mayBeRoot_.size()] = true;
    }
  }

  void from(const TraceRoot& root) {
    object_ = reader_.open(root.object);
    if (!object_) return;
    node_ = kTop;
    addNode(object_, static_cast<LabelId>(graph_.roots_.size()));
    graph_.roots_.push_back(root);
    next_ = 0;
    while (node_ != kTop) {
      next_ < object_.edges ? followNextEdge() : leave();
    }
  }

  struct [[gnu::packed]] SharedObject {
    /// kTop until the object has a node in this graph.
    NodeId node = kTop;
    std::uint8_t directEdges = 0;
  };

  SharedObject& sharedAt(std::uint64_t index) {
    const std::uint64_t before = sharedBelowRoots(marks_.groupOf(index)) & (bitOf(index) - 1);
    return shared_[sharedBefore_[index / 64] + static_cast<unsigned>(std::popcount(before))];
  }

  void addNode(const GraphObject& object, LabelId label) {
    if (nodes_.size() == mostNodes_) spi::corrupt("the heap changed while it was being read");
    nodes_.push({object.address, object.size, node_, label});
    node_ = static_cast<NodeId>(nodes_.size() - 1);
    if (isNotable(*object.shape)) graph_.notable_.push_back(lastNotable_ = node_);
  }

  [[gnu::always_inline]] void addOtherEdge(SharedObject& target) {
    if (target.node < firstOfStage_) {
      if (!isOfFrames_) return;
      graph_.edgesFromFrames_.push({node_, target.node});
    } else if (target.directEdges < kMostReferrers) {
      ++target.directEdges;
      otherEdges_.push({node_, target.node});
    } else {
      return toPopular_.push({node_, target.node});
    }
    lastWithOtherEdge_ = node_;
  }

  void movePopularEdgesTo(NodeId parent) {
    for (std::size_t i = toPopular_.size(); i-- > 0 && toPopular_[i].from == node_;) {
      toPopular_[i].from = parent;
    }
  }

  void keepPopularEdges() {
    while (!toPopular_.empty() && toPopular_.back().from == node_) {
      const NodeEdge edge = toPopular_.pop();
      NodeEdge& last = lastKept_[edge.to % lastKept_.size()];
      if (last.from != edge.from || last.to != edge.to) otherEdges_.push(last = edge);
    }
  }

  [[gnu::always_inline]] void prefetchTarget(std::uint32_t edge) {
    const HeapBytes::Place place = bytes_.find(reader_.unhealedTarget(object_, edge));
    __builtin_prefetch(place.bytes);
    __builtin_prefetch(&marks_.groupOf(place.index));
    __builtin_prefetch(&sharedBefore_[place.index / 64]);
  }

  void noteEdgeToRoot(Address target) {
    constexpr unsigned kMostEdges = 2;
    if (target == graph_.roots_.back().object) return;
    const auto root = edgesByRoot_.find(target);
    if (root == edgesByRoot_.end() || root->second == kMostEdges) return;
    ++root->second;
    graph_.edgesToRoots_.emplace_back(node_, target);
    lastWithOtherEdge_ = node_;
  }

  [[gnu::always_inline]] void followNextEdge() {
    if (object_.edges - next_ > kPrefetched) prefetchTarget(next_ + kPrefetched);
    const Edge edge = reader_.edge(object_, next_++);
    if (edge.target == 0 || edge.strength > graph_.followed_) return;
    const HeapBytes::Place place = bytes_.findObject(edge.target);
    if (!place) return;
    const TraceBits& group = marks_.groupOf(place.index);
    const std::uint64_t bit = bitOf(place.index);
    if ((group.isRoot & bit) != 0) {
      if (mayBeRoot_[place.index % mayBeRoot_.size()]) noteEdgeToRoot(edge.target);
      return;
    }
    SharedObject* shared = (group.shared & bit) != 0 ? &sharedAt(place.index) : nullptr;
    if (shared != nullptr && shared->node != kTop) return addOtherEdge(*shared);
    // Its node is in the graph of a stronger kind of reference.
    if ((group.hasNode & bit) != 0) return;
    const GraphObject child = reader_.open(edge.target, place);
    if (!child) return;
    progress_.add(child.size);
    if (child.edges == 0 && child.size < kFoldedBelow && shared == nullptr &&
        !isNotable(*child.shape)) {
      nodes_[node_].bytes += child.size;
      return;
    }
    if (shared != nullptr) shared->node = static_cast<NodeId>(nodes_.size());
    enter(child, edge.label);
  }

  [[gnu::always_inline]] void noteLink(const Shape& child, LabelId label) {
    const GraphObject* owner = &object_;
    if (label == Label::kElement) {
      owner = &recent_[(resumeAt_.size() - 1) % recent_.size()];
      label = nodes_[node_].label;
      if (!*owner || owner->address != nodes_[nodes_[node_].parent].address) return;
    }
    if (owner->shape->packageId == child.packageId) links_.add(*owner->shape, label, child);
  }

  [[gnu::always_inline]] void enter(const GraphObject& child, LabelId label) {
    if (child.shape->packageId != 0) noteLink(*child.shape, label);
    recent_[resumeAt_.size() % recent_.size()] = object_;
    resumeAt_.push(next_ < object_.edges ? next_ : kFinished);
    addNode(child, label);
    object_ = child;
    next_ = 0;
    for (std::uint32_t i = 1; i < std::min(child.edges, kPrefetched); ++i) {
      prefetchTarget(i);
    }
  }

  [[gnu::always_inline]] void leave() {
    const Node node = nodes_[node_];
    const std::uint64_t index = bytes_.find(node.address).index;
    const bool isSelfContained = node_ + 1 == nodes_.size() && node.parent != kTop &&
                                 lastWithOtherEdge_ != node_ &&
                                 !marks_.has(&TraceBits::shared, index);
    if (isSelfContained && node.bytes < kFoldedBelow && lastNotable_ != node_) {
      nodes_[node.parent].bytes += nodes_.pop().bytes;
      movePopularEdgesTo(node.parent);
    } else {
      marks_.set(&TraceBits::hasNode, index);
      keepPopularEdges();
    }
    node_ = node.parent;
    if (node_ == kTop) return;
    next_ = resumeAt_.pop();
    if (next_ == kFinished) return;
    object_ = recent_[resumeAt_.size() % recent_.size()];
    if (object_.address != nodes_[node_].address) object_ = reader_.open(nodes_[node_].address);
    if (!object_) spi::corrupt("the heap changed while it was being read");
  }

  static constexpr std::uint32_t kPrefetched = 8;
  /// In place of the next edge of an object that has no more.
  static constexpr std::uint32_t kFinished = UINT32_MAX;

  RetentionGraph& graph_;
  /// Those besides the edges from the parents.
  util::GrowingArray<NodeEdge>& otherEdges_;
  TraceProgress::Counter progress_;
  util::GrowingArray<Node>& nodes_ = graph_.nodes_;
  const HeapBytes& bytes_ = graph_.graph().bytes();
  const TraceMarks& marks_ = graph_.trace_.marks();
  GraphReader reader_{graph_.graph()};
  std::uint64_t mostNodes_ = 1 + graph_.trace_.marked().objects();
  /// For each group of marks, how many shared objects lie before it. That numbers them, and so
  /// gives each a place for its node.
  std::vector<std::uint32_t> sharedBefore_;
  std::vector<SharedObject> shared_;
  /// How many edges were noted to each root that has referrers, and a quick filter for those roots.
  std::unordered_map<Address, unsigned> edgesByRoot_;
  std::bitset<1 << 16> mayBeRoot_;
  NodeId firstOfStage_ = kTop;
  bool isOfFrames_ = false;
  NodeId lastWithOtherEdge_ = kTop;
  NodeId lastNotable_ = kTop;
  LinkedClasses links_;
  /// The edges to popular objects from the nodes that are open, and so may yet be folded.
  util::GrowingArray<NodeEdge> toPopular_;
  /// Enough of the recent ones to leave most repeats out.
  std::array<NodeEdge, 1024> lastKept_{};

  NodeId node_ = kTop;
  GraphObject object_;
  std::uint32_t next_ = 0;
  /// The next edge of each node above. Only the nearest are kept open, since a list may be millions
  /// deep.
  util::GrowingArray<std::uint32_t> resumeAt_;
  std::array<GraphObject, 64> recent_{};
};

RetentionGraph::RetentionGraph(const HeapTrace& trace, ReferenceStrength followed,
                               TraceProgress& progress)
    : trace_(trace), followed_(followed) {
  nodes_.push({});
  util::GrowingArray<NodeEdge> otherEdges;
  {
    Search search(*this, otherEdges, progress);
    for (const TraceStage& stage : trace.stages()) {
      if (stage.followed == followed) search.through(stage);
    }
    if (followed == ReferenceStrength::Strong) search.links().assignRoles(trace.graph());
  }
  requireMemory(nodes_.size() * kBytesPerNode + otherEdges.size() * kBytesPerEdge);
  otherSources_ = NodeLists(nodes_.size(), otherEdges.size(), [&](std::size_t i) {
    return std::pair(otherEdges[i].to, otherEdges[i].from);
  });
}

bool RetentionGraph::leadsToFolded(const Edge& edge) const {
  const HeapBytes::Place place = graph().bytes().findObject(edge.target);
  return place && edge.strength <= followed_ &&
         !trace_.marks().has(&TraceBits::hasNode, place.index);
}

std::vector<NodeId> RetentionGraph::referrersOfRoot(NodeId root) const {
  std::vector<NodeId> referrers;
  for (const auto& [referrer, target] : edgesToRoots_) {
    if (target == nodes_[root].address) referrers.push_back(referrer);
  }
  return referrers;
}

std::vector<NodeId> RetentionGraph::shortestPathTo(NodeId node, NodeId from, NodeId avoided) const {
  struct Visit {
    NodeId node;
    /// The index of the visit that it refers to.
    std::uint32_t from;
  };
  std::deque<Visit> visits{{node, 0}};
  std::vector<bool> isVisited(nodes_.size());
  std::uint32_t at = 0;
  const auto visit = [&](NodeId source) {
    if (!isVisited[source]) visits.push_back({source, at});
    isVisited[source] = true;
  };
  isVisited[node] = true;
  isVisited[avoided] = true;
  for (; visits[at].node != from && rootOf(visits[at].node) == nullptr; ++at) {
    visit(nodes_[visits[at].node].parent);
    std::ranges::for_each(otherSources_.of(visits[at].node), visit);
  }
  std::vector<NodeId> path{visits[at].node};
  for (; at != 0; at = visits[at].from) {
    path.push_back(visits[visits[at].from].node);
  }
  return path;
}

}  // namespace jdump::heap
