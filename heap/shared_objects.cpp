#include "heap/shared_objects.h"

#include <algorithm>
#include <map>

#include "javalib/holder_names.h"

namespace jdump::heap {
namespace {

using Relation = NodeGroup::Relation;

constexpr std::size_t kMostKeptGroups = 10;
constexpr std::size_t kMostKeepers = 3;
constexpr std::size_t kSampledMembers = 4096;

std::size_t strideOf(const NodeGroup& group) { return group.members.size() / kSampledMembers + 1; }

}  // namespace

// The highest dominator of the referrer below the shared object's own, or below a class or a
// thread, whose fields are roots each by itself.
NodeId SharedObjects::branchOf(NodeId referrer, NodeId dominator) {
  if (retention_.isClassOrThread(referrer)) return RetentionGraph::kTop;
  branches_.resize(retention_.nodes().size());
  const auto isBranch = [&](NodeId node) {
    const NodeId above = tree_.dominatorOf(node);
    return node > dominator && (above == dominator || retention_.isClassOrThread(above));
  };
  NodeId at = referrer;
  while (!isBranch(at) && !isBranch(branches_[at])) {
    at = tree_.dominatorOf(at);
  }
  const NodeId branch = isBranch(at) ? at : branches_[at];
  for (NodeId node = referrer; node != at; node = tree_.dominatorOf(node)) {
    branches_[node] = branch;
  }
  return branch;
}

void SharedObjects::forEachPlace(NodeId member, const auto& visit) {
  const bool isLarge = scale_.of(member) >= scale_.smallest();
  const auto visitReferrer = [&](NodeId referrer) -> bool {
    const NodeId branch = branchOf(referrer, tree_.dominatorOf(member));
    if (branch == RetentionGraph::kTop || branch == member) return true;
    const LabelId label = isLarge ? paths_.labelBetween(referrer, member) : Label::kElement;
    const bool isField = paths_.label(label).use == javalib::FieldUse::Ordinary;
    return visit(Place{branch, isField ? label : Label::kElement}, referrer);
  };
  if (!visitReferrer(retention_.nodes()[member].parent)) return;
  for (const NodeId referrer : retention_.directReferrersOf(member)) {
    if (!visitReferrer(referrer)) return;
  }
}

std::optional<NodeId> SharedObjects::referrerAt(Place place, NodeId member) {
  std::optional<NodeId> found;
  forEachPlace(member, [&](Place each, NodeId referrer) {
    if (each == place) found = referrer;
    return !found;
  });
  return found;
}

// The heaviest first. Of equals, the first that the trace met, which is the same in each run.
std::vector<SharedObjects::Tally> SharedObjects::estimatePlaces(const NodeGroup& group) {
  const std::size_t stride = strideOf(group);
  std::map<Place, std::pair<Tally, NodeId>> byPlace;
  for (std::size_t i = 0; i < group.members.size(); ++i) {
    const NodeId member = group.members[i].node;
    const std::uint64_t weight = scale_.of(member);
    const bool isHeavy = weight * kSampledMembers > 2 * group.weight;
    if (!isHeavy && i % stride != 0) continue;
    forEachPlace(member, [&](Place place, NodeId /*referrer*/) {
      auto& [tally, last] = byPlace[place];
      if (std::exchange(last, member) == member) return true;
      tally = {place, tally.weight + (isHeavy ? weight : weight * stride), tally.objects + 1};
      return true;
    });
  }
  std::vector<Tally> tallies;
  for (const auto& [place, entry] : byPlace) {
    if (entry.first.objects > 1) tallies.push_back(entry.first);
  }
  std::ranges::stable_sort(tallies, std::greater(), &Tally::weight);
  return tallies;
}

// The nearest common dominator of the referrers. A node's dominators all have lower numbers.
NodeId SharedObjects::keeperOf(std::span<const NodeId> referrers) {
  std::vector<bool> isPending(retention_.nodes().size());
  std::size_t pending = 0;
  NodeId highest = RetentionGraph::kTop;
  const auto add = [&](NodeId node) {
    if (!isPending[node]) ++pending;
    isPending[node] = true;
    highest = std::max(highest, node);
  };
  std::ranges::for_each(referrers, add);
  for (; pending > 1 || !isPending[highest]; --highest) {
    if (!isPending[highest]) continue;
    --pending;
    add(tree_.dominatorOf(highest));
  }
  // A map's table is not what a person would call the keeper.
  while (tree_.dominatorOf(highest) != RetentionGraph::kTop &&
         isInsideCollection(paths_.label(retention_.nodes()[highest].label),
                            *paths_.open(highest).shape)) {
    highest = tree_.dominatorOf(highest);
  }
  return highest;
}

void SharedObjects::addOtherKeepers(Place first, NodeGroup& kept) {
  for (const Tally& other : estimatePlaces(kept)) {
    if (2 * other.weight < kept.weight || kept.keepers.size() == kMostKeepers) return;
    if (other.place == first) continue;
    std::vector<NodeId> referrers;
    for (std::size_t i = 0; i < kept.members.size(); i += strideOf(kept)) {
      if (const auto referrer = referrerAt(other.place, kept.members[i].node))
        referrers.push_back(*referrer);
    }
    if (!referrers.empty()) kept.keepers.push_back({keeperOf(referrers)});
  }
}

std::vector<NodeGroup> SharedObjects::takeKept(NodeGroup& rest) {
  std::vector<NodeGroup> groups;
  while (groups.size() < kMostKeptGroups && rest.weight >= scale_.smallest()) {
    const std::vector<Tally> places = estimatePlaces(rest);
    // Each link of a list refers to two others, and is not their keeper.
    const auto best = std::ranges::find_if(places, [&](const Tally& tally) {
      return static_cast<double>(tally.objects) >= kAccumulationFactor ||
             2 * tally.weight > rest.weight;
    });
    if (best == places.end() || best->weight < scale_.smallest()) break;
    NodeGroup kept = rest.sibling(Relation::Keeper);
    NodeGroup others = rest.sibling(rest.relation);
    std::vector<NodeId> referrers;
    for (const NodeGroup::Member member : rest.members) {
      const auto referrer = referrerAt(best->place, member.node);
      if (referrer) referrers.push_back(*referrer);
      (referrer ? kept : others).add(member, scale_.of(member.node));
    }
    // One object that outweighs the others is a holder by itself.
    if (3 * kept.largestWeight >= 2 * kept.weight) break;
    rest = std::move(others);
    kept.keepers.push_back({keeperOf(referrers)});
    addOtherKeepers(best->place, kept);
    groups.push_back(std::move(kept));
  }
  return groups;
}

// The few objects outside that refer to a linked list or the like. The first leads to all of it.
// None if the group is no such thing.
std::vector<NodeGroup::Keeper> SharedObjects::keepersOfList(const NodeGroup& group) {
  std::vector<bool> isMember(retention_.nodes().size());
  for (const NodeGroup::Member member : group.members) {
    isMember[member.node] = true;
  }
  std::vector<NodeGroup::Keeper> keepers(1);
  std::map<NodeId, NodeId> entrances;
  for (const NodeGroup::Member member : group.members) {
    const auto isOutside = [&](NodeId referrer) {
      return !isMember[referrer] && !isMember[branchOf(referrer, tree_.dominatorOf(member.node))];
    };
    if (const NodeId parent = retention_.nodes()[member.node].parent; isOutside(parent)) {
      if (keepers.front().entrance) return {};
      keepers.front() = {parent, member.node};
    }
    for (const NodeId referrer : retention_.otherReferrersOf(member.node)) {
      if (isOutside(referrer)) entrances.try_emplace(referrer, member.node);
      if (entrances.size() > kMostKeepers) return {};
    }
  }
  for (const auto& [referrer, member] : entrances) {
    if (referrer != keepers.front().node) keepers.push_back({referrer, member});
  }
  return keepers;
}

// The JDK's own fields, such as String.value, are in everything.
std::optional<LabelId> SharedObjects::fieldOf(NodeId member) {
  const RetentionGraph::Node& node = retention_.nodes()[member];
  const Label& label = paths_.label(node.label);
  if (javalib::isThreadLocalEntry(label.owner))
    return paths_.threadLocalOf(retention_.nodes()[node.parent].address);
  if (paths_.isFieldOfProgram(node.label)) return node.label;
  const auto owner = scale_.of(member) >= scale_.smallest() ? paths_.ownerOf(member) : std::nullopt;
  return owner ? std::optional(paths_.labelBetween(*owner, member)) : std::nullopt;
}

std::vector<NodeGroup> SharedObjects::divide(NodeGroup rest) {
  if (rest.weight < scale_.smallest()) return {};
  const GraphObject largest = paths_.open(rest.largest.node);
  const bool isClassInformative = largest.shape->role == javalib::HeapRole::Mirror ||
                                  largest.shape->role == javalib::HeapRole::Loader ||
                                  javalib::isOfProgram(largest.shape->type->name());
  std::vector<NodeGroup> groups;
  if (rest.spread() >= kAccumulationFactor) {
    rest.keepers = keepersOfList(rest);
    if (!rest.keepers.empty()) rest.relation = Relation::Keeper;
    if (isClassInformative || rest.relation == Relation::Keeper) {
      groups.push_back(std::move(rest));
      return groups;
    }
  }

  std::map<std::optional<LabelId>, NodeGroup> byField;
  for (const NodeGroup::Member member : rest.members) {
    byField.try_emplace(fieldOf(member.node), rest.sibling(Relation::Field))
        .first->second.add(member, scale_.of(member.node));
  }
  NodeGroup small = rest.sibling(Relation::None);
  for (auto& [field, group] : byField) {
    if (field && group.weight >= scale_.smallest() && 3 * group.largestWeight < 2 * group.weight) {
      groups.push_back(std::move(group));
      continue;
    }
    for (const NodeGroup::Member member : group.members) {
      const std::uint64_t weight = scale_.of(member.node);
      (weight >= scale_.smallest() ? groups.emplace_back(rest.sibling(Relation::SamePath)) : small)
          .add(member, weight);
    }
  }
  if (isClassInformative || scale_.isLeading(small.weight)) groups.push_back(std::move(small));
  return groups;
}

}  // namespace jdump::heap
