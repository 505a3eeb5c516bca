#include "heap/holder_search.h"

#include <algorithm>
#include <compare>
#include <map>

#include "heap/shared_objects.h"
#include "javalib/holder_names.h"

namespace jdump::heap {
namespace {

using javalib::HeapRole;
using Relation = NodeGroup::Relation;

constexpr std::size_t kMostHolders = 10;
constexpr std::size_t kDeepestGroup = 64;

/// Objects with equal keys go into one group.
struct GroupKey {
  /// The way of an object to which its dominator does not refer.
  static constexpr std::uint64_t kShared = std::uint64_t{1} << 32;

  /// The label of the edge from their dominators, or for a root, its kind.
  std::uint64_t way = 0;
  std::uint32_t className = 0;
  /// A frame's method, a thread-local's field, or the name of the class that a Class stands for.
  std::uint64_t detail = 0;

  auto operator<=>(const GroupKey&) const = default;  // NOLINT(modernize-use-nullptr)
};

constexpr std::uint64_t wayOfRoots(PathStep::Via via) {
  return UINT64_MAX - static_cast<unsigned>(via);
}

/// Threads of any class are alike, since they have the same thread-locals.
constexpr GroupKey kThreads{wayOfRoots(PathStep::Via::Thread), UINT32_MAX};

using SharedGroup = std::shared_ptr<const NodeGroup>;

struct Part {
  GroupKey key;
  SharedGroup group;
};

/// Direct buffers or primitive arrays that one field of the program has.
struct Buffers {
  LabelId field = 0;
  std::vector<SharedGroup> groups = {};
};

struct AccumulationPoint {
  SharedGroup group;
  /// If nearly all of its weight is in such buffers, those.
  std::optional<Buffers> buffers = {};
  /// Some object on the way down to it has several referrers.
  bool hasSharedPath = false;
};

void sortByWeight(std::vector<AccumulationPoint>& points) {
  std::ranges::sort(points, {}, [](const AccumulationPoint& point) {
    return std::pair(~point.group->weight, point.group->largest.node);
  });
}

void addBuffers(const Buffers& buffers, const WeightScale& scale, NodeGroup& out) {
  for (const SharedGroup& group : buffers.groups) {
    for (const NodeGroup::Member member : group->members) {
      out.add({member.node}, scale.of(member.node));
    }
  }
}

/// An allocator's chunks hang in several lists and caches that refer to one another. None of those
/// is their holder, so the chunks' buffers are taken together.
void joinLikeBuffers(std::vector<AccumulationPoint>& points, const WeightScale& scale) {
  sortByWeight(points);
  for (auto first = points.begin(); first != points.end(); ++first) {
    if (!first->hasSharedPath || !first->buffers) continue;
    const LabelId field = first->buffers->field;
    const auto isLike = [&](const AccumulationPoint& point) {
      return point.hasSharedPath && point.buffers && point.buffers->field == field;
    };
    NodeGroup all{.relation = Relation::Field};
    for (const AccumulationPoint& point : std::span(first, points.end())) {
      if (isLike(point)) addBuffers(*point.buffers, scale, all);
    }
    if (10 * first->group->weight >= 9 * all.weight) continue;
    points.erase(std::remove_if(std::next(first), points.end(), isLike), points.end());
    first->group = std::make_shared<NodeGroup>(std::move(all));
    first->buffers->groups = {first->group};
  }
  sortByWeight(points);
}

/// Forty threads with an empty list are not holders beside the one whose list is full.
NodeGroup withoutLightMembers(const NodeGroup& group, const WeightScale& scale) {
  constexpr std::uint64_t kLightPart = 64;
  const auto isLight = [&](NodeGroup::Member member) {
    return scale.of(member.node) < group.largestWeight / kLightPart;
  };
  if (std::ranges::none_of(group.members, isLight)) return group;
  NodeGroup heavy = group.sibling(group.relation);
  heavy.keepers = group.keepers;
  for (const NodeGroup::Member member : group.members) {
    if (!isLight(member)) heavy.add(member, scale.of(member.node));
  }
  return 20 * heavy.weight >= 19 * group.weight ? heavy : group;
}

class AccumulationSearch {
 public:
  AccumulationSearch(const DominatorTree& tree, const NodeLists& dominated, PathBuilder& paths,
                     const WeightScale& scale)
      : tree_(tree), dominated_(dominated), paths_(paths), scale_(scale) {}

  std::vector<NodeGroup> run() {
    const auto top = std::make_shared<NodeGroup>();
    top->add({RetentionGraph::kTop}, scale_.of(RetentionGraph::kTop));
    std::vector<AccumulationPoint> points;
    for (const Part& part : partsOf(top, HeapRole::Mirror)) {
      const bool areRoots = retention_.rootOf(part.group->largest.node) != nullptr;
      descend(part, areRoots || part.group->spread() < kAccumulationFactor, points);
    }
    joinLikeBuffers(points, scale_);
    std::vector<NodeGroup> groups;
    for (const AccumulationPoint& point :
         std::span(points).first(std::min(points.size(), kMostHolders))) {
      groups.push_back(withoutLightMembers(*point.group, scale_));
    }
    std::ranges::stable_sort(groups, std::greater(), &NodeGroup::weight);
    return groups;
  }

 private:
  /// Whether such an object is only a container of roots, each of which is a better holder.
  static bool gathersRoots(HeapRole role) {
    return role == HeapRole::Mirror || role == HeapRole::Thread || role == HeapRole::ThreadLocalMap;
  }

  GroupKey keyOf(NodeId id, NodeId dominator, const GraphObject& object) {
    const std::optional<std::uint64_t> way = paths_.directLabel(dominator, id);
    GroupKey key{way.value_or(GroupKey::kShared), object.shape->nameId};
    if (const TraceRoot* root = retention_.rootOf(id)) {
      if (root->via == PathStep::Via::Thread) return kThreads;
      key.way = wayOfRoots(root->via);
      if (root->root != nullptr && root->root->method) key.detail = root->root->method->id();
    } else if (const Label* label = labelOf(key); label != nullptr &&
                                                  javalib::isContent(label->use) &&
                                                  (label->use == javalib::FieldUse::Content ||
                                                   !isInsideCollection(*label, *object.shape))) {
      key.way = Label::kElement;
      if (javalib::isThreadLocalEntry(label->owner))
        key.detail = paths_.threadLocalOf(retention_.nodes()[dominator].address).value_or(0);
    }
    if (object.shape->role != HeapRole::Mirror || key.way == GroupKey::kShared) return key;
    if (const LoadedClass* loaded = graph_.classes().withMirror(object.address))
      key.detail = std::hash<std::string>()(loaded->type->name());
    return key;
  }

  const Label* labelOf(const GroupKey& key) const {
    return key.way < GroupKey::kShared ? &paths_.label(static_cast<LabelId>(key.way)) : nullptr;
  }

  /// Whether the object is only one more link of what lies above it, and its own children count.
  bool isLink(const GraphObject& object, const GroupKey& key, HeapRole roleAbove) const {
    const Label* label = labelOf(key);
    if (above_.empty() || (label == nullptr && gathersRoots(roleAbove))) return false;
    const HeapRole role = object.shape->role;
    if (role == HeapRole::Plain && key.className == above_.back().className) return true;
    if (label == nullptr) return javalib::isNode(role) || role == HeapRole::LinkedNode;
    return isInsideCollection(*label, *object.shape) || std::ranges::count(above_, key) != 0;
  }

  std::map<GroupKey, NodeGroup> likeObjectsBelow(const SharedGroup& group, HeapRole role) {
    std::map<GroupKey, NodeGroup> groups;
    std::vector<NodeId> pending;
    for (std::uint32_t origin = 0; origin < group->members.size(); ++origin) {
      for (pending.push_back(group->members[origin].node); !pending.empty();) {
        const NodeId parent = pending.back();
        pending.pop_back();
        const std::span<const NodeId> children = dominated_.of(parent);
        for (std::size_t i = 0; i < children.size(); ++i) {
          constexpr std::size_t kAhead = 8;
          if (i + kAhead < children.size())
            reader_.prefetch(retention_.nodes()[children[i + kAhead]].address);
          const NodeId child = children[i];
          const std::uint64_t weight = scale_.of(child);
          if (weight == 0) continue;
          const GraphObject object = reader_.open(retention_.nodes()[child].address);
          if (!object) continue;
          const GroupKey key = keyOf(child, parent, object);
          if (isLink(object, key, role)) {
            pending.push_back(child);
          } else {
            groups[key].add({child, origin}, weight);
          }
        }
      }
    }
    return above_.empty() ? byVariable(std::move(groups)) : std::move(groups);
  }

  /// A frame has several variables, and a method that is inlined runs in another's frame. To find a
  /// root's variable is slow, so a large group takes its largest member's. Light ones stay whole.
  std::map<GroupKey, NodeGroup> byVariable(std::map<GroupKey, NodeGroup> byFrame) {
    constexpr std::size_t kLargestHandful = 64;
    constexpr std::uint64_t kLightPart = 8;
    std::map<GroupKey, NodeGroup> groups;
    for (auto& entry : byFrame) {
      NodeGroup& group = entry.second;
      if (entry.first.way != wayOfRoots(PathStep::Via::Local) ||
          group.weight < scale_.smallest() / kLightPart) {
        groups.emplace(entry.first, std::move(group));
        continue;
      }
      const auto keyOfRoot = [&](NodeId root) {
        const PathStep step = paths_.routeAlong({&root, 1}).path.front();
        return GroupKey{entry.first.way, entry.first.className,
                        std::hash<std::string>()(step.owner + ' ' + step.method + ' ' + step.name)};
      };
      const GroupKey ofLargest = keyOfRoot(group.largest.node);
      const bool isCrowd = group.members.size() > kLargestHandful;
      for (const NodeGroup::Member member : group.members) {
        groups[isCrowd ? ofLargest : keyOfRoot(member.node)].add(member, scale_.of(member.node));
      }
    }
    return groups;
  }

  /// The groups that this group dominates, without those too light to matter.
  std::vector<Part> partsOf(const SharedGroup& group, HeapRole role) {
    std::vector<Part> parts;
    for (auto& entry : likeObjectsBelow(group, role)) {
      const auto add = [&](NodeGroup& each) {
        if (each.weight >= scale_.smallest())
          parts.push_back({entry.first, std::make_shared<NodeGroup>(std::move(each))});
      };
      NodeGroup& like = entry.second;
      like.above = group;
      if (entry.first.way != GroupKey::kShared) {
        add(like);
        continue;
      }
      like.relation = Relation::None;
      // What piles up in a collection has that for its holder, whoever else in there refers to it.
      if (javalib::isCollection(role) && like.spread() >= kAccumulationFactor * group->spread() &&
          !gathersRoots(role))
        continue;
      std::ranges::for_each(shared_.takeKept(like), add);
      std::ranges::for_each(shared_.divide(std::move(like)), add);
    }
    return parts;
  }

  /// None unless they are buffers, and all in one field.
  std::optional<LabelId> fieldOfBuffers(const NodeGroup& group) {
    const Shape& shape = *paths_.open(group.largest.node).shape;
    if (shape.role != HeapRole::DirectBuffer && shape.form != Shape::Form::PrimitiveArray)
      return std::nullopt;
    const auto fieldOf = [&](NodeGroup::Member member) {
      const auto owner = paths_.ownerOf(member.node);
      return owner ? std::optional(paths_.labelBetween(*owner, member.node)) : std::nullopt;
    };
    const auto field = fieldOf(group.largest);
    const auto isThere = [&](NodeGroup::Member member) { return fieldOf(member) == field; };
    return field && std::ranges::all_of(group.members, isThere) ? field : std::nullopt;
  }

  std::optional<Buffers> buffersOf(const SharedGroup& whole, std::span<const Part> parts) {
    if (const auto field = fieldOfBuffers(*whole)) return Buffers{*field, {whole}};
    // The collection that has many objects says more than the field that has their arrays.
    const bool hasKeeper =
        whole->relation == Relation::Keeper && whole->spread() >= kAccumulationFactor;
    std::optional<Buffers> buffers;
    std::uint64_t weight = 0;
    for (const Part& part : parts) {
      if (hasKeeper && paths_.open(part.group->largest.node).shape->isArray()) continue;
      const auto field = fieldOfBuffers(*part.group);
      if (!field || (buffers && buffers->field != field)) continue;
      (buffers ? *buffers : buffers.emplace(Buffers{*field})).groups.push_back(part.group);
      weight += part.group->weight;
    }
    return 10 * weight >= 9 * whole->weight ? buffers : std::nullopt;
  }

  /// Whether the points below an object (heaviest first) explain its weight better than it does.
  bool areBetterHolders(std::span<const AccumulationPoint> points, std::uint64_t owner,
                        HeapRole role) const {
    const auto weightAt = [&](std::size_t i) {
      return i < points.size() ? points[i].group->weight : 0;
    };
    const std::uint64_t first = weightAt(0);
    if (scale_.isLeading(owner) && !scale_.isLeading(first)) return false;
    if (2 * first >= owner || 4 * (first + weightAt(1)) >= 3 * owner) return true;
    // A framework's context has everything, and the leak is the part that stands out.
    return !javalib::isCollection(role) && first > 2 * weightAt(2) &&
           (scale_.isLeading(first) || 3 * first >= owner);
  }

  /// Adds the part itself to `out`, or the points below it.
  void descend(const Part& whole, bool mayDescend, std::vector<AccumulationPoint>& out) {
    const NodeGroup& group = *whole.group;
    const HeapRole role = paths_.open(group.largest.node).shape->role;
    above_.push_back(whole.key);
    const std::vector<Part> parts =
        above_.size() < kDeepestGroup ? partsOf(whole.group, role) : std::vector<Part>();
    std::vector<AccumulationPoint> points;
    if (mayDescend) points = pointsAmong(parts, group, role);
    above_.pop_back();
    // A thread is a holder only if threads themselves are what fills the heap.
    const bool isMereRoot = whole.key == kThreads && !scale_.isLeading(group.weight);
    if (points.empty() && !isMereRoot)
      points.push_back({whole.group, buffersOf(whole.group, parts)});
    const bool hasSharedPath = tree_.outsideReferrersOf(group.largest.node, 2).size() > 1;
    for (AccumulationPoint& point : points) {
      point.hasSharedPath |= hasSharedPath;
      out.push_back(std::move(point));
    }
  }

  /// Whether fields that are worth naming share the group below its dominator, and not merely the
  /// insides of a list or of a library's cache.
  bool hasNamedKeepers(const NodeGroup& group) {
    if (group.keepers.size() < 2 || group.keepers.front().entrance) return false;
    const std::vector<NodeId> way = retention_.shortestPathTo(group.keepers.front().node);
    const PathBuilder::Route route = paths_.routeAlong(way);
    return std::ranges::count(std::span(way).subspan(route.hops[javalib::namingStep(route.path)]),
                              tree_.dominatorOf(group.largest.node)) == 0;
  }

  /// None if their owner is the better holder.
  std::vector<AccumulationPoint> pointsAmong(std::span<const Part> parts, const NodeGroup& owner,
                                             HeapRole role) {
    std::vector<AccumulationPoint> points;
    std::vector<const Part*> elements;
    std::uint64_t sharedWithin = 0;
    for (const Part& part : parts) {
      const bool isSpread = part.group->spread() >= kAccumulationFactor * owner.spread();
      if (isSpread && !hasNamedKeepers(*part.group)) {
        elements.push_back(&part);
        sharedWithin += part.group->relation == Relation::Keeper ? part.group->weight : 0;
      } else {
        descend(part, !isSpread, points);
      }
    }
    joinLikeBuffers(points, scale_);
    // A cache's map and its queue share its entries, and neither is a holder without the other.
    const bool isOfOnePiece =
        4 * sharedWithin >= owner.weight &&
        (points.empty() || 3 * points.front().group->weight < 2 * owner.weight);
    if (!gathersRoots(role) && (isOfOnePiece || !areBetterHolders(points, owner.weight, role)))
      return {};
    for (const Part* part : elements) {
      descend(*part, false, points);
    }
    return points;
  }

  const DominatorTree& tree_;
  const RetentionGraph& retention_ = tree_.retention();
  const NodeLists& dominated_;
  PathBuilder& paths_;
  const WeightScale& scale_;
  ObjectGraph& graph_ = retention_.graph();
  GraphReader reader_{graph_};
  SharedObjects shared_{tree_, paths_, scale_};
  /// The groups on the way from the roots to the current one.
  std::vector<GroupKey> above_;
};

}  // namespace

std::vector<NodeGroup> findAccumulationPoints(const DominatorTree& tree, const NodeLists& dominated,
                                              PathBuilder& paths, const WeightScale& scale) {
  return AccumulationSearch(tree, dominated, paths, scale).run();
}

}  // namespace jdump::heap
