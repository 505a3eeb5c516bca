#include "runtime/heap/holder_search.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace jdump::runtime {
namespace {

constexpr std::size_t kMostHolders = 10;
constexpr std::size_t kDeepestGroup = 64;
/// A group with less than this part of the whole is passed over.
constexpr std::uint64_t kSmallestGroupPart = 100;
/// A group is a pile if it is spread over this many times as many objects as the one above.
constexpr double kPileFactor = 8;

/// What makes objects alike.
struct Likeness {
  /// The label of the edge to them, or for a root, its kind.
  std::uint64_t way = 0;
  std::uint32_t className = 0;
  /// A frame's method, a thread-local's field, or the name of the class that a Class stands for.
  std::uint64_t detail = 0;

  bool operator==(const Likeness&) const = default;
  bool operator<(const Likeness& other) const {
    return std::tie(way, className, detail) < std::tie(other.way, other.className, other.detail);
  }
};

class PileSearch {
 public:
  PileSearch(const RetentionGraph& retention, const NodeLists& dominated, const PathBuilder& paths,
             const NodeWeights& weightOf)
      : retention_(retention), dominated_(dominated), paths_(paths), weightOf_(weightOf) {}

  std::vector<NodeGroup> run() {
    for (auto& [likeness, group] : groupsBelow({{RetentionGraph::kTop}})) {
      // Objects that several roots share have no one holder above them.
      if (retention_.rootOf(group.largest) == nullptr && spreadOf(group) >= kPileFactor) {
        piles_.push_back(std::move(group));
      } else {
        descend(likeness, std::move(group));
      }
    }
    std::ranges::sort(piles_, {},
                      [](const NodeGroup& pile) { return std::pair(~pile.weight, pile.largest); });
    piles_.resize(std::min(piles_.size(), kMostHolders));
    return std::move(piles_);
  }

 private:
  double spreadOf(const NodeGroup& group) const {
    return static_cast<double>(group.weight) / static_cast<double>(weightOf_(group.largest));
  }

  Likeness likenessOf(NodeId id, const GraphObject& object) {
    const RetentionGraph::Node& node = retention_.nodes()[id];
    Likeness likeness{node.label, object.shape->nameId};
    if (const TraceRoot* root = retention_.rootOf(id)) {
      likeness.way = UINT64_MAX - static_cast<unsigned>(root->via);
      if (root->root != nullptr && root->root->method) likeness.detail = root->root->method->id();
    } else if (const Label& label = graph_.label(node.label);
               label.use == javalib::FieldUse::Content) {
      likeness.way = Label::kElement;
      if (javalib::isThreadLocalEntry(label.owner))
        likeness.detail = paths_.threadLocalOf(retention_.nodes()[node.parent].address).value_or(0);
    }
    if (object.shape->role != javalib::HeapRole::Mirror) return likeness;
    if (const LoadedClass* loaded = graph_.classes().withMirror(node.address))
      likeness = {0, likeness.className, std::hash<std::string>()(loaded->type->name())};
    return likeness;
  }

  /// Whether the object is only one more link of what lies above it, and its own children count.
  bool isLink(NodeId id, const GraphObject& object, const Likeness& likeness) const {
    if (above_.empty()) return false;
    const javalib::HeapRole role = object.shape->role;
    const bool isRepeat =
        role == javalib::HeapRole::Plain && likeness.className == above_.back().className;
    return isRepeat || std::ranges::count(above_, likeness) != 0 ||
           isInsideCollection(graph_.label(retention_.nodes()[id].label), *object.shape);
  }

  /// The groups that this group dominates, without those too light to matter.
  std::map<Likeness, NodeGroup> groupsBelow(const NodeGroup& group) {
    std::map<Likeness, NodeGroup> groups;
    for (std::vector<NodeId> pending = group.members; !pending.empty();) {
      const NodeId parent = pending.back();
      pending.pop_back();
      for (const NodeId child : dominated_.of(parent)) {
        const std::uint64_t weight = weightOf_(child);
        const GraphObject object =
            weight != 0 ? reader_.open(retention_.nodes()[child].address) : GraphObject();
        if (!object) continue;
        const Likeness likeness = likenessOf(child, object);
        if (isLink(child, object, likeness)) {
          pending.push_back(child);
          continue;
        }
        NodeGroup& like = groups[likeness];
        if (like.members.empty() || weight > weightOf_(like.largest)) like.largest = child;
        like.members.push_back(child);
        like.weight += weight;
      }
    }
    std::erase_if(groups, [&](const auto& entry) { return entry.second.weight < smallest_; });
    return groups;
  }

  void descend(const Likeness& likeness, NodeGroup group) {
    above_.push_back(likeness);
    auto below =
        above_.size() < kDeepestGroup ? groupsBelow(group) : std::map<Likeness, NodeGroup>();
    const auto isPile = [&](const NodeGroup& each) {
      return spreadOf(each) >= kPileFactor * spreadOf(group);
    };
    std::uint64_t passedOn = 0;
    for (const auto& [key, each] : below) {
      passedOn += isPile(each) ? 0 : each.weight;
    }
    // A class says less than any one of its static fields.
    const bool isClass =
        graph_.classes().withMirror(retention_.nodes()[group.largest].address) != nullptr;
    if (passedOn == 0 || (!isClass && passedOn < group.weight / 3)) {
      piles_.push_back(std::move(group));
    } else {
      for (auto& [key, each] : below) {
        isPile(each) ? piles_.push_back(std::move(each)) : descend(key, std::move(each));
      }
    }
    above_.pop_back();
  }

  const RetentionGraph& retention_;
  const NodeLists& dominated_;
  const PathBuilder& paths_;
  const NodeWeights& weightOf_;
  ObjectGraph& graph_ = retention_.trace().graph();
  GraphReader reader_{graph_};
  std::uint64_t smallest_ = weightOf_(RetentionGraph::kTop) / kSmallestGroupPart;
  /// The groups on the way from the roots to the current one.
  std::vector<Likeness> above_;
  std::vector<NodeGroup> piles_;
};

}  // namespace

NodeLists dominatedNodes(const RetentionGraph& retention) {
  return {retention.nodes().size(), retention.nodes().size() - 1, [&](std::size_t i) {
            const auto node = static_cast<NodeId>(i + 1);
            return std::pair(retention.dominatorOf(node), node);
          }};
}

std::vector<NodeGroup> findPiles(const RetentionGraph& retention, const NodeLists& dominated,
                                 const PathBuilder& paths, const NodeWeights& weightOf) {
  return PileSearch(retention, dominated, paths, weightOf).run();
}

}  // namespace jdump::runtime
