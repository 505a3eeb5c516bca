#pragma once

#include <unordered_map>

#include "heap/retention_graph.h"

namespace jdump::heap {

/// Whether an object that is reached by that edge is only part of how a collection is built.
inline bool isInsideCollection(const Label& label, const Shape& shape) {
  using javalib::FieldUse;
  const bool isElement = label.kind == JavaReference::Kind::Element;
  // A list with no container around it, as Scala's, is its first node.
  if (shape.role == javalib::HeapRole::LinkedNode)
    return isElement || label.use != FieldUse::Ordinary;
  if (shape.isArray() && label.use == FieldUse::LinkedContent)
    return shape.form == Shape::Form::ReferenceArray;
  return label.use == FieldUse::Structure || javalib::isNode(shape.role) ||
         (isElement && shape.elementType == '[');
}

/// Builds the paths from roots to objects, with the field and variable names of the Java source.
class PathBuilder {
 public:
  explicit PathBuilder(const RetentionGraph& retention);

  struct Route {
    Path path;
    /// For each step, the index of its object among the nodes.
    std::vector<std::size_t> hops;
  };

  /// From a root to the node by the fewest edges, and on along the edges `below` it. A collection's
  /// inner nodes and a list's repeats are left out.
  Path pathTo(NodeId node, std::span<const Edge> below) {
    return follow(retention_.shortestPathTo(node), below).path;
  }
  /// The same along those nodes, but from the last static field on, where that says enough.
  Route routeAlong(std::span<const NodeId> nodes) { return fromLastStatic(follow(nodes)); }
  /// The same, ending with the last edge from a referrer that the target does not dominate.
  Path otherPathTo(NodeId target, NodeId referrer);
  /// For a root that is a variable: the program's variable that another thread has it in, if any.
  std::optional<Path> pathInOtherThread(NodeId root);
  /// As ObjectGraph::label(), but quick enough to call for each object.
  const Label& label(LabelId id) const {
    while (id >= labels_.size()) {
      labels_.push_back(&graph_.label(static_cast<LabelId>(labels_.size())));
    }
    return *labels_[id];
  }
  /// The label of the first edge between them; Label::kInternal if there is none.
  LabelId labelBetween(NodeId from, NodeId to);
  /// None unless `from` is known to refer to it without a folded object between them.
  std::optional<LabelId> directLabel(NodeId from, NodeId to);
  /// Whether it is a field that an application or a library declares for its objects.
  bool isFieldOfProgram(LabelId id);
  /// The first of its referrers that has it in such a field.
  std::optional<NodeId> ownerOf(NodeId node);
  /// Throws if the object, which was read before, cannot be read.
  GraphObject open(NodeId node) { return openAt(retention_.nodes()[node].address); }
  /// The step along an edge to an object, without its number of entries.
  PathStep stepTo(const GraphObject& object, LabelId id) const;
  /// For a value of a ThreadLocalMap: the label of the field that has its ThreadLocal, if any.
  std::optional<LabelId> threadLocalOf(Address entry) const;
  /// None unless it is a collection whose size can be read.
  std::optional<std::uint64_t> entriesOf(const GraphObject& object) const;

 private:
  GraphObject openAt(Address address);
  /// One edge, or more if a node refers to a popular object through folded ones.
  std::vector<Edge> edgesBetween(NodeId from, NodeId to);
  bool findFolded(const GraphObject& from, Address target, std::vector<Edge>& way);
  Route follow(std::span<const NodeId> nodes, std::span<const Edge> below = {});
  Route fromLastStatic(Route route) const;
  void addStep(PathStep step, std::size_t hop, const GraphObject& referrer, Route& route) const;
  PathStep rootStep(const TraceRoot& root, const GraphObject& object) const;

  const RetentionGraph& retention_;
  ObjectGraph& graph_ = retention_.graph();
  GraphReader reader_{graph_};
  mutable std::vector<const Label*> labels_;
  std::unordered_map<Address, LabelId> threadLocals_;
  std::unordered_map<LabelId, bool> areFieldsOfProgram_;
};

}  // namespace jdump::heap
