#include "heap/holder_contents.h"

#include <algorithm>
#include <map>

namespace jdump::heap {
namespace {

constexpr std::size_t kDeepestBranch = 8;
constexpr std::size_t kMostBranches = 8;
constexpr std::size_t kMostClasses = 10;
/// A branch with less than this part of the holder is left out.
constexpr std::uint64_t kSmallestPart = 200;
/// About this much of a holder's small objects is read.
constexpr std::uint64_t kSampleBytes = 4 << 20;

struct Amount {
  std::uint64_t objects = 0;
  std::uint64_t bytes = 0;
};

/// The objects that retain much are all counted, and the others are sampled.
struct Tally {
  void add(const GraphObject& object, bool isSample) {
    Amount& amount = isSample ? sampled : counted;
    ++amount.objects;
    amount.bytes += object.size;
  }

  Amount estimate(double scale) const {
    const auto scaled = [&](std::uint64_t number) {
      return static_cast<std::uint64_t>(static_cast<double>(number) * scale);
    };
    return {counted.objects + scaled(sampled.objects), counted.bytes + scaled(sampled.bytes)};
  }

  Amount counted;
  Amount sampled;
};

/// The objects of one class that are reached through the same fields.
struct Branch {
  PathStep step = {};
  std::size_t depth = 0;
  std::uint32_t className = 0;
  Tally own = {};
  /// A collection's inner nodes, and what lies too deep for a branch of its own.
  Tally within = {};
  std::map<std::uint64_t, Branch> children = {};
};

class ContentsReader {
 public:
  ContentsReader(const DominatorTree& tree, const NodeLists& dominated, const PathBuilder& paths,
                 std::uint64_t retainedBytes)
      : tree_(tree), dominated_(dominated), paths_(paths), retainedBytes_(retainedBytes) {}

  void read(const NodeGroup& group) {
    for (const NodeGroup::Member member : group.members) {
      pending_.push_back({member.node, Label::kInternal, nullptr, false});
      while (!pending_.empty()) {
        const Visit next = pending_.back();
        pending_.pop_back();
        readNode(next);
      }
    }
  }

  void fillIn(Holder& holder) const {
    holder.isSampled = sampledBytes_ != smallBytes_;
    holder.held = describe(top_).held;
    std::map<std::string_view, ClassShare> byName;
    for (const auto& [shape, tally] : classes_) {
      if (shape == nullptr) continue;
      ClassShare& share =
          byName.try_emplace(shape->type->name(), ClassShare{shape->type->name()}).first->second;
      share.instances += tally.estimate(scale()).objects;
      share.bytes += tally.estimate(scale()).bytes;
    }
    for (const auto& [name, share] : byName) {
      holder.madeOf.push_back(share);
    }
    std::ranges::stable_sort(holder.madeOf, std::greater(), &ClassShare::bytes);
    holder.madeOf.resize(std::min(holder.madeOf.size(), kMostClasses));
  }

 private:
  struct Visit {
    NodeId node;
    LabelId label;
    Branch* above;
    bool isSample;
  };

  void readNode(const Visit& visit) {
    const RetentionGraph::Node& node = retention_.nodes()[visit.node];
    const GraphObject object = reader_.open(node.address);
    if (!object) return;
    Branch& branch = count(object, visit.label, visit.above, visit.isSample);
    for (const NodeId child : dominated_.of(visit.node)) {
      const bool isSmall = tree_.retainedBy(child) < RetentionGraph::kFoldedBelow;
      if (isSmall && !visit.isSample) {
        smallBytes_ += tree_.retainedBy(child);
        if (!isInSample(child)) continue;
      }
      pending_.push_back({child, labelFrom(visit.node, object, child), &branch, isSmall});
    }
    const std::uint64_t folded = node.bytes - object.size;
    (visit.isSample ? sampledBytes_ : smallBytes_) += visit.isSample ? object.size : folded;
    if (folded != 0) sampleBelow(object, branch, visit.isSample ? 1 : 0);
  }

  double scale() const {
    return sampledBytes_ != 0
               ? static_cast<double>(smallBytes_) / static_cast<double>(sampledBytes_)
               : 0;
  }

  /// The search may have come to the child by way of another object than its dominator.
  LabelId labelFrom(NodeId dominator, const GraphObject& object, NodeId child) {
    constexpr std::uint32_t kMostTried = 64;
    const RetentionGraph::Node& node = retention_.nodes()[child];
    if (node.parent == dominator) return node.label;
    for (std::uint32_t i = 0; i < std::min(object.edges, kMostTried); ++i) {
      if (const Edge edge = reader_.edge(object, i); edge.target == node.address) return edge.label;
    }
    return paths_.label(node.label).use == javalib::FieldUse::Ordinary ? Label::kInternal
                                                                       : node.label;
  }

  /// Returns the branch to which the object's own children belong.
  Branch& count(const GraphObject& object, LabelId label, Branch* above, bool isSample) {
    const Shape& shape = *object.shape;
    if (shape.id >= classes_.size()) classes_.resize(shape.id + 1);
    classes_[shape.id].first = &shape;
    classes_[shape.id].second.add(object, isSample);
    if (above == nullptr) {
      top_.className = shape.nameId;
      top_.own.add(object, isSample);
      return top_;
    }
    const Label& way = paths_.label(label);
    if (isInsideCollection(way, shape) || above->depth == kDeepestBranch) {
      above->within.add(object, isSample);
      return *above;
    }
    const bool isContent = javalib::isContent(way.use);
    const std::uint64_t key =
        std::uint64_t{isContent ? Label::kElement : label} << 32 | shape.nameId;
    // The links of a list are one branch.
    Branch* branch = above;
    if (shape.role != javalib::HeapRole::Plain || shape.nameId != above->className) {
      const auto [entry, isNew] = above->children.try_emplace(key);
      branch = &entry->second;
      if (isNew) *branch = {paths_.stepTo(object, label), above->depth + 1, shape.nameId};
      if (!isNew) branch->step.represented.clear();
    }
    branch->own.add(object, isSample);
    return *branch;
  }

  bool isInSample(std::uint64_t objectOrNode) const {
    constexpr std::uint64_t kSpread = 0x9e3779b97f4a7c15;
    const std::uint64_t mixed = objectOrNode * kSpread;
    return (mixed ^ mixed >> 32) * kSpread <= sampleLimit_;
  }

  // What has no nodes is a small tree, so the recursion is shallow.
  void sampleBelow(const GraphObject& object, Branch& branch, std::size_t depth) {
    constexpr std::size_t kDeepestTree = 256;
    for (std::uint32_t i = 0; i < object.edges && depth < kDeepestTree; ++i) {
      const Edge edge = reader_.edge(object, i);
      if ((depth == 0 && !isInSample(edge.target)) || !retention_.leadsToFolded(edge)) continue;
      const GraphObject child = reader_.open(edge.target);
      if (!child || sampledBytes_ + child.size > smallBytes_) continue;
      sampledBytes_ += child.size;
      sampleBelow(child, count(child, edge.label, &branch, true), depth + 1);
    }
  }

  HeldObjects describe(const Branch& branch) const {
    const Amount own = branch.own.estimate(scale());
    HeldObjects objects{branch.step, own.bytes + branch.within.estimate(scale()).bytes};
    objects.step.count = own.objects;
    for (const auto& [key, child] : branch.children) {
      HeldObjects held = describe(child);
      objects.retainedBytes += held.retainedBytes;
      if (held.retainedBytes >= retainedBytes_ / kSmallestPart)
        objects.held.push_back(std::move(held));
    }
    std::ranges::sort(objects.held, {}, [](const HeldObjects& each) {
      return std::tuple(~each.retainedBytes, std::string_view(each.step.className),
                        std::string_view(each.step.name));
    });
    objects.held.resize(std::min(objects.held.size(), kMostBranches));
    return objects;
  }

  const DominatorTree& tree_;
  const RetentionGraph& retention_ = tree_.retention();
  const NodeLists& dominated_;
  const PathBuilder& paths_;
  std::uint64_t retainedBytes_;
  std::uint64_t sampleLimit_ = UINT64_MAX / (retainedBytes_ / kSampleBytes + 1);
  GraphReader reader_{retention_.graph()};
  Branch top_;
  /// By Shape::id.
  std::vector<std::pair<const Shape*, Tally>> classes_;
  std::vector<Visit> pending_;
  /// Of all the objects that are in small subtrees, and of those of them that were read.
  std::uint64_t smallBytes_ = 0;
  std::uint64_t sampledBytes_ = 0;
};

}  // namespace

void addContents(const DominatorTree& tree, const NodeLists& dominated, const PathBuilder& paths,
                 const NodeGroup& group, Holder& holder) {
  ContentsReader reader(tree, dominated, paths, holder.retainedBytes);
  reader.read(group);
  reader.fillIn(holder);
}

}  // namespace jdump::heap
