#include "heap/path_builder.h"

#include <algorithm>

#include "javalib/holder_names.h"
#include "javalib/jdk/collections.h"
#include "javalib/libraries/clojure_vars.h"
#include "javalib/linked_nodes.h"

namespace jdump::heap {
namespace {

using javalib::HeapRole;
using Via = PathStep::Via;

bool isSameWay(const PathStep& a, const PathStep& b) {
  return a.via == Via::Field && std::tie(a.via, a.owner, a.name, a.className) ==
                                    std::tie(b.via, b.owner, b.name, b.className);
}

void eraseSteps(PathBuilder::Route& route, std::size_t first, std::size_t end) {
  const auto erase = [&](auto& list) {
    list.erase(list.begin() + static_cast<std::ptrdiff_t>(first),
               list.begin() + static_cast<std::ptrdiff_t>(end));
  };
  erase(route.path);
  erase(route.hops);
}

/// An inlined method may be the one that has the variable.
void nameVariable(const spi::Root& root, PathStep& step) {
  const JavaStack stack = root.thread->stack({.locals = true, .mostFrames = root.frame + 1U});
  for (std::size_t i = std::min<std::size_t>(stack.frames.size(), root.frame + 1U); i-- > 0;) {
    const StackFrame& frame = stack.frames[i];
    if (i != root.frame && frame.kind != FrameKind::Inlined) return;
    for (const LocalVariable& local : frame.locals.value_or(std::vector<LocalVariable>())) {
      if (!local.name || !local.object || local.object->address() != root.object) continue;
      step.owner = frame.location.method.declaringClass().name();
      step.method = frame.location.method.name();
      step.name = *local.name;
      return;
    }
  }
}

void nameAfterClojureVar(const spi::Heap& heap, Address referrer, PathStep& step) {
  const auto var = spi::probe([&] { return javalib::clojureVarOf({heap, referrer}); });
  if (!var) return;
  step.via = Via::StaticField;
  step.owner = var->space;
  step.name = var->name;
}

}  // namespace

PathBuilder::PathBuilder(const RetentionGraph& retention) : retention_(retention) {
  for (const NodeId id : retention.notableNodes()) {
    const RetentionGraph::Node& node = retention.nodes()[id];
    const GraphObject object = reader_.open(node.address);
    if (object && object.shape->role == HeapRole::ThreadLocal && retention.rootOf(id) == nullptr)
      threadLocals_.emplace(node.address, node.label);
  }
}

std::optional<LabelId> PathBuilder::threadLocalOf(Address entry) const {
  const auto found = threadLocals_.find(spi::probe([&] {
                                          return javalib::threadLocalOf({graph_.heap(), entry});
                                        }).value_or(0));
  return found != threadLocals_.end() ? std::optional(found->second) : std::nullopt;
}

std::optional<std::uint64_t> PathBuilder::entriesOf(const GraphObject& object) const {
  if (!javalib::isCollection(object.shape->role)) return std::nullopt;
  return spi::probe([&]() -> std::optional<std::uint64_t> {
    const spi::Object collection(graph_.heap(), object.address);
    if (object.shape->role != HeapRole::LinkedCollection) return javalib::countEntries(collection);
    const spi::Field* size = javalib::sizeFieldOf(collection.view());
    return size != nullptr ? std::optional(collection.integer(size->name)) : std::nullopt;
  });
}

PathStep PathBuilder::stepTo(const GraphObject& object, LabelId id) const {
  const Label& label = graph_.label(id);
  PathStep step{.via = Via::Internal, .className = object.shape->type->name()};
  if (const LoadedClass* loaded = graph_.classes().withMirror(object.address))
    step.represented = loaded->type->name();
  if (label.kind == JavaReference::Kind::Element || javalib::isContent(label.use)) {
    step.via = Via::Element;
  } else if (!label.name.empty()) {
    step.via = label.kind == JavaReference::Kind::StaticField ? Via::StaticField : Via::Field;
    step.owner = label.owner;
    step.name = label.name;
  }
  return step;
}

PathStep PathBuilder::rootStep(const TraceRoot& root, const GraphObject& object) const {
  PathStep step = stepTo(object, Label::kInternal);
  step.via = root.via;
  step.entries = entriesOf(object);
  if (root.root == nullptr || !root.root->thread) return step;
  step.thread = root.root->thread->name();
  if (!root.root->method) return step;
  step.owner = root.root->method->declaringClass().name();
  step.method = root.root->method->name();
  if (root.via == Via::Local) nameVariable(*root.root, step);
  // The suffix of a hidden class differs between runs.
  step.owner.erase(std::min(step.owner.find('/'), step.owner.size()));
  return step;
}

GraphObject PathBuilder::openAt(Address address) {
  const GraphObject object = reader_.open(address);
  if (!object) spi::corrupt("the heap changed while it was being read");
  return object;
}

LabelId PathBuilder::labelBetween(NodeId from, NodeId to) {
  const RetentionGraph::Node& target = retention_.nodes()[to];
  if (target.parent == from) return target.label;
  const GraphObject source = open(from);
  if (source.shape->isArray())
    return source.shape->mirror == target.address ? Label::kClass : Label::kElement;
  for (std::uint32_t i = 0; i < source.edges; ++i) {
    const Edge edge = reader_.edge(source, i);
    if (edge.target == target.address && edge.strength == ReferenceStrength::Strong)
      return edge.label;
  }
  return javalib::isCollection(source.shape->role) ? Label::kElement : Label::kInternal;
}

std::optional<LabelId> PathBuilder::directLabel(NodeId from, NodeId to) {
  const RetentionGraph::Node& target = retention_.nodes()[to];
  if (target.parent == from) return target.label;
  if (std::ranges::count(retention_.directReferrersOf(to), from) != 0)
    return labelBetween(from, to);
  if (std::ranges::count(retention_.otherReferrersOf(to), from) == 0) return std::nullopt;
  const LabelId label = labelBetween(from, to);
  return label != Label::kElement && label != Label::kInternal ? std::optional(label)
                                                               : std::nullopt;
}

// What is folded is a small tree, so the recursion is shallow.
bool PathBuilder::findFolded(const GraphObject& from, Address target, std::vector<Edge>& way) {
  for (std::uint32_t i = 0; i < from.edges && way.size() < RetentionGraph::kFoldedBelow; ++i) {
    const Edge edge = way.emplace_back(reader_.edge(from, i));
    if (edge.target == target
            ? edge.strength == ReferenceStrength::Strong
            : retention_.leadsToFolded(edge) && findFolded(reader_.open(edge.target), target, way))
      return true;
    way.pop_back();
  }
  return false;
}

std::vector<Edge> PathBuilder::edgesBetween(NodeId from, NodeId to) {
  const Address target = retention_.nodes()[to].address;
  std::vector<Edge> way;
  if (directLabel(from, to) || std::ranges::count(retention_.otherReferrersOf(to), from) == 0 ||
      !findFolded(open(from), target, way))
    way = {{target, labelBetween(from, to)}};
  return way;
}

bool PathBuilder::isFieldOfProgram(LabelId id) {
  const auto [entry, isNew] = areFieldsOfProgram_.try_emplace(id);
  const Label& label = graph_.label(id);
  if (isNew)
    entry->second = label.kind == JavaReference::Kind::Field && javalib::isOfProgram(label.owner);
  return entry->second;
}

std::optional<NodeId> PathBuilder::ownerOf(NodeId node) {
  const NodeId parent = retention_.nodes()[node].parent;
  if (parent == RetentionGraph::kTop) return std::nullopt;
  if (isFieldOfProgram(labelBetween(parent, node))) return parent;
  for (const NodeId referrer : retention_.directReferrersOf(node)) {
    if (isFieldOfProgram(labelBetween(referrer, node))) return referrer;
  }
  return std::nullopt;
}

Path PathBuilder::otherPathTo(NodeId target, NodeId referrer) {
  std::vector<Edge> last = edgesBetween(referrer, target);
  const GraphObject source = open(referrer);
  // Where the referrer has it in two fields, the first is on the path already.
  for (std::uint32_t i = 0; i < source.edges && !source.shape->isArray(); ++i) {
    if (const Edge edge = reader_.edge(source, i); edge.target == last.back().target) last = {edge};
  }
  return fromLastStatic(
             follow(retention_.shortestPathTo(referrer, RetentionGraph::kTop, target), last))
      .path;
}

std::optional<Path> PathBuilder::pathInOtherThread(NodeId root) {
  const TraceRoot& own = *retention_.rootOf(root);
  if (own.via != Via::Local) return std::nullopt;
  std::optional<TraceRoot> oldest;
  for (const spi::Root& other : graph_.roots()) {
    if (other.object == own.object && other.thread != own.root->thread &&
        isVariableOfProgram(other))
      oldest = {Via::Local, other.object, &other};
  }
  return oldest ? std::optional(Path{rootStep(*oldest, open(root))}) : std::nullopt;
}

// What keeps a class alive matters only if many classes of its name are kept.
PathBuilder::Route PathBuilder::fromLastStatic(Route route) const {
  for (std::size_t i = route.path.size(); i-- > 0;) {
    if (route.path[i].via != Via::StaticField) continue;
    const auto isNamesake = [&](const LoadedClass& each) {
      return each.type->name() == route.path[i].owner;
    };
    if (std::ranges::count_if(graph_.classes().all(), isNamesake) <= 1) eraseSteps(route, 0, i);
    break;
  }
  return route;
}

void PathBuilder::addStep(PathStep step, std::size_t hop, const GraphObject& referrer,
                          Route& route) const {
  constexpr std::size_t kLongest = 100;
  // A longer turn is no mere link of a list or a tree, and the path would be false without it.
  constexpr std::size_t kLongestRepeat = 3;
  Path& path = route.path;
  if (referrer.shape->role == HeapRole::ThreadLocalEntry && step.via == Via::Element) {
    step.via = Via::ThreadLocal;
    if (const auto field = threadLocalOf(referrer.address)) {
      step.owner = graph_.label(*field).owner;
      step.name = graph_.label(*field).name;
    }
    eraseSteps(route, path.size() - 1, path.size());
    if (path.size() == 1 && path.front().via == Via::Thread) {
      step.thread = path.front().thread;
      route = {};
    }
  }
  if (step.name == "root") nameAfterClojureVar(graph_.heap(), referrer.address, step);
  if (step.via == Via::StaticField && path.size() == 1 && path.front().via == Via::Class)
    route = {};
  for (std::size_t i = path.size() - std::min(path.size(), kLongestRepeat); i < path.size(); ++i) {
    if (isSameWay(path[i], step)) eraseSteps(route, i, path.size());
  }
  if (path.size() == kLongest) eraseSteps(route, kLongest / 2, kLongest / 2 + 1);
  path.push_back(std::move(step));
  route.hops.push_back(hop);
}

PathBuilder::Route PathBuilder::follow(std::span<const NodeId> nodes, std::span<const Edge> below) {
  GraphObject from = open(nodes.front());
  Route route{{rootStep(*retention_.rootOf(nodes.front()), from)}, {0}};
  const auto goAlong = [&](std::span<const Edge> edges, std::size_t hop, bool isEnd) {
    for (const Edge& edge : edges) {
      const GraphObject to = openAt(edge.target);
      const GraphObject referrer = std::exchange(from, to);
      const bool isLast = &edge == &edges.back();
      if (!(isEnd && isLast) && isInsideCollection(graph_.label(edge.label), *to.shape)) continue;
      PathStep step = stepTo(to, edge.label);
      step.entries = entriesOf(to);
      addStep(std::move(step), hop, referrer, route);
    }
  };
  for (std::size_t i = 1; i < nodes.size(); ++i) {
    goAlong(edgesBetween(nodes[i - 1], nodes[i]), i, i + 1 == nodes.size() && below.empty());
  }
  goAlong(below, nodes.size(), true);
  return route;
}

}  // namespace jdump::heap
