#include "runtime/heap/retention_graph.h"

#include <array>
#include <bitset>
#include <deque>
#include <unordered_map>

namespace jdump::runtime {
namespace {

/// A subtree of this size keeps its nodes.
constexpr std::uint64_t kSmallestKept = 1024;
constexpr std::uint64_t kBytesPerNode = 48;
constexpr std::uint64_t kBytesPerEdge = 12;

std::uint64_t sharedInStage(const Marks::Group& group) { return group.shared & ~group.settled; }

}  // namespace

/// The depth-first search of one stage.
class RetentionGraph::Search {
 public:
  Search(RetentionGraph& graph, const TraceStage& stage) : graph_(graph), stage_(stage) {
    std::uint64_t shared = 0;
    sharedBefore_.reserve(marks_.all().size());
    for (const Marks::Group& group : marks_.all()) {
      sharedBefore_.push_back(static_cast<std::uint32_t>(shared));
      if (const std::uint64_t bits = sharedInStage(group); bits != 0)
        shared += static_cast<unsigned>(std::popcount(bits));
    }
    const std::uint64_t edges = graph.otherEdges_.size() + stage.marked.repeatedEdges;
    if (std::max(mostNodes_, edges) >= UINT32_MAX)
      spi::overLimit("the heap has more than {} objects or references", UINT32_MAX);
    requireMemory(marks_.all().size_bytes() + (nodes_.size() + shared) * kBytesPerNode +
                  edges * kBytesPerEdge);
    nodesOfShared_.resize(shared);
    for (const ShapeTally& tally : stage.marked.tallies) {
      isWanted_.push_back(tally.shape != nullptr && graph.needsNode_(*tally.shape) ? 1 : 0);
    }
    for (const TraceRoot& root : stage.roots) {
      const std::uint64_t index = bytes_.find(root.object).index;
      if (root.via == PathStep::Via::Class || root.via == PathStep::Via::Thread ||
          !marks_.has(&Marks::Group::shared, index))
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

 private:
  bool isWanted(const Shape& shape) const {
    return shape.id < isWanted_.size() && isWanted_[shape.id] != 0;
  }

  void addNode(const GraphObject& object, LabelId label) {
    if (nodes_.size() == mostNodes_) spi::corrupt("the heap changed while it was being read");
    nodes_.push({object.address, object.size, node_, label});
    node_ = static_cast<NodeId>(nodes_.size() - 1);
    if (isWanted(*object.shape)) graph_.wanted_.push_back(node_);
  }

  void prefetchElement() {
    constexpr std::uint32_t kAhead = 8;
    if (object_.edges - next_ <= kAhead || !object_.shape->isArray()) return;
    const HeapBytes::Place place = bytes_.find(reader_.edge(object_, next_ + kAhead).target);
    __builtin_prefetch(place.bytes);
    __builtin_prefetch(place.bytes + (place.room > 64 ? 64 : 0));
    __builtin_prefetch(&marks_.groupOf(place.index));
  }

  void noteEdgeToRoot(Address target) {
    constexpr unsigned kMostEdges = 2;
    if (target == graph_.roots_.back().object) return;
    const auto root = edgesByRoot_.find(target);
    if (root == edgesByRoot_.end() || root->second == kMostEdges) return;
    ++root->second;
    graph_.edgesToRoots_.emplace_back(node_, target);
  }

  void followNextEdge() {
    prefetchElement();
    const Edge edge = reader_.edge(object_, next_++);
    if (edge.target == 0 || edge.target % spi::kWordSize != 0 || edge.strength > stage_.followed)
      return;
    const HeapBytes::Place place = bytes_.find(edge.target);
    const Marks::Group& group = marks_.groupOf(place.index);
    const std::uint64_t bit = Marks::bitOf(place.index);
    if (!place) return;
    if ((group.settled & bit) != 0) {
      if (mayBeRoot_[place.index % mayBeRoot_.size()]) noteEdgeToRoot(edge.target);
      return;
    }
    NodeId* shared = nullptr;
    if ((group.shared & bit) != 0) {
      const auto within = static_cast<unsigned>(std::popcount(sharedInStage(group) & (bit - 1)));
      shared = &nodesOfShared_[sharedBefore_[place.index / 64] + within];
      if (*shared != kTop) return graph_.otherEdges_.push({node_, *shared});
    }
    const GraphObject child = reader_.open(edge.target, place);
    if (!child) return;
    unreported_ += child.size;
    if (child.edges == 0 && child.size < kSmallestKept && shared == nullptr &&
        !isWanted(*child.shape)) {
      nodes_[node_].retainedBytes += child.size;
      return;
    }
    recent_[resumeAt_.size() % recent_.size()] = object_;
    resumeAt_.push(next_);
    addNode(child, edge.label);
    if (shared != nullptr) *shared = node_;
    object_ = child;
    next_ = 0;
  }

  void leave() {
    const Node node = nodes_[node_];
    const std::uint64_t index = bytes_.find(node.address).index;
    const auto& edges = graph_.otherEdges_;
    const auto& toRoots = graph_.edgesToRoots_;
    const bool isSelfContained = node_ + 1 == nodes_.size() && node.parent != kTop &&
                                 !marks_.has(&Marks::Group::shared, index) &&
                                 (edges.empty() || edges.back().from != node_) &&
                                 (toRoots.empty() || toRoots.back().first != node_);
    if (isSelfContained && node.retainedBytes < kSmallestKept && !isWanted(*object_.shape)) {
      nodes_[node.parent].retainedBytes += nodes_.pop().retainedBytes;
    } else {
      marks_.groupOf(index).kept |= Marks::bitOf(index);
    }
    if (unreported_ >= TraceProgress::kStep)
      graph_.trace_.progress().add(std::exchange(unreported_, 0));
    node_ = node.parent;
    if (node_ == kTop) return;
    next_ = resumeAt_.pop();
    object_ = recent_[resumeAt_.size() % recent_.size()];
    if (object_.address != nodes_[node_].address) object_ = reader_.open(nodes_[node_].address);
    if (!object_) spi::corrupt("the heap changed while it was being read");
  }

  RetentionGraph& graph_;
  const TraceStage& stage_;
  util::GrowingArray<Node>& nodes_ = graph_.nodes_;
  const HeapBytes& bytes_ = graph_.trace_.graph().bytes();
  const Marks& marks_ = graph_.trace_.marks();
  GraphReader reader_{graph_.trace_.graph()};
  std::uint64_t mostNodes_ = nodes_.size() + stage_.marked.objects();
  /// By Shape::id.
  std::vector<char> isWanted_;
  /// For each group of marks, how many shared objects lie before it. That numbers them, and so
  /// gives each a place for its node.
  std::vector<std::uint32_t> sharedBefore_;
  std::vector<NodeId> nodesOfShared_;
  /// How many edges were noted to each root that has referrers, and a quick filter for those roots.
  std::unordered_map<Address, unsigned> edgesByRoot_;
  std::bitset<1 << 16> mayBeRoot_;

  NodeId node_ = kTop;
  GraphObject object_;
  std::uint32_t next_ = 0;
  /// The next edge of each node above. Only the nearest are kept open, since a list may be millions
  /// deep.
  util::GrowingArray<std::uint32_t> resumeAt_;
  std::array<GraphObject, 64> recent_{};
  std::uint64_t unreported_ = 0;
};

RetentionGraph::RetentionGraph(HeapTrace& trace, std::function<bool(const Shape&)> needsNode)
    : trace_(trace), needsNode_(std::move(needsNode)) {
  nodes_.push({});
}

void RetentionGraph::add(const TraceStage& stage) {
  Search search(*this, stage);
  for (const TraceRoot& root : stage.roots) {
    search.from(root);
  }
  if (nodesOfFirstStage_ == 0) nodesOfFirstStage_ = nodes_.size();
}

void RetentionGraph::finish() {
  requireMemory(nodes_.size() * kBytesPerNode + otherEdges_.size() * kBytesPerEdge);
  otherSources_ = NodeLists(nodes_.size(), otherEdges_.size(), [&](std::size_t i) {
    return std::pair(otherEdges_[i].to, otherEdges_[i].from);
  });
  otherEdges_ = {};
  std::vector<NodeId> parents;
  parents.reserve(nodes_.size());
  for (const Node& node : nodes()) {
    parents.push_back(node.parent);
  }
  dominators_ = immediateDominators(std::move(parents), otherSources_);
  for (std::size_t node = nodes_.size(); node-- > 1;) {
    nodes_[dominators_[node]].retainedBytes += nodes_[node].retainedBytes;
  }
}

// A later stage marks as shared each earlier object that it refers to.
bool RetentionGraph::isFoldedInto(NodeId node, Address target) const {
  const HeapBytes::Place place = trace_.graph().bytes().find(target);
  const Marks& marks = trace_.marks();
  return place && target % spi::kWordSize == 0 && !marks.has(&Marks::Group::kept, place.index) &&
         (node < nodesOfFirstStage_ || !marks.has(&Marks::Group::shared, place.index));
}

std::vector<NodeId> RetentionGraph::referrersOfRoot(NodeId root) const {
  std::vector<NodeId> referrers;
  for (const auto& [referrer, target] : edgesToRoots_) {
    if (target == nodes_[root].address) referrers.push_back(referrer);
  }
  return referrers;
}

std::vector<NodeId> RetentionGraph::outsideReferrersOf(NodeId node, std::size_t most) const {
  std::vector<NodeId> outside{nodes_[node].parent};
  // Each link of a long list may refer back to the list, so no way up is gone twice.
  std::vector<bool> isInside;
  for (const NodeId referrer : otherSources_.of(node)) {
    if (outside.size() >= most) break;
    isInside.resize(nodes_.size());
    NodeId at = referrer;
    while (at > node && !isInside[at]) {
      at = dominators_[at];
    }
    if (at < node) outside.push_back(referrer);
    for (NodeId on = referrer; at >= node && on != at; on = dominators_[on]) {
      isInside[on] = true;
    }
  }
  return outside;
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

}  // namespace jdump::runtime
