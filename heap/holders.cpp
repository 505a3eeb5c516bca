#include "heap/holders.h"

#include <algorithm>
#include <map>

#include "heap/holder_contents.h"
#include "heap/holder_entries.h"
#include "heap/holder_paths.h"

namespace jdump::heap {
namespace {

using javalib::HeapRole;
using Weights = std::vector<std::pair<NodeId, std::uint64_t>>;

/// Every JVM has a few Inflaters for its jars.
constexpr std::uint64_t kLeastNativeBytes = 4 << 20;

class HolderFinder {
 public:
  explicit HolderFinder(const RetentionGraph& retention)
      : tree_(retention, DominatorTree::Variables::AreLastResort) {}

  std::vector<Holder> ofHeap() {
    const WeightScale scale{[&](NodeId node) { return tree_.retainedBy(node); },
                            tree_.retainedBy(RetentionGraph::kTop)};
    std::vector<Holder> holders;
    for (const NodeGroup& group : findAccumulationPoints(tree_, dominated_, paths_, scale)) {
      addContents(tree_, dominated_, paths_, group,
                  holders.emplace_back(holderOf(tree_, paths_, group)));
      spi::probe([&] { describeEntries(tree_.retention().graph(), holders.back()); });
    }
    return holders;
  }

  /// The holders of a weight that only some objects have, such as direct memory.
  std::vector<Holder> of(const Weights& own, std::uint64_t whole, bool namesOwners = false) {
    if (own.empty()) return {};
    // A node's dominator has a lower number, so each sum is whole before it is passed on.
    std::map<NodeId, std::uint64_t, std::greater<>> sums(own.begin(), own.end());
    std::vector<bool> hasWeight(tree_.retention().nodes().size());
    for (const auto& [node, weight] : sums) {
      hasWeight[node] = true;
      if (node != RetentionGraph::kTop) sums[tree_.dominatorOf(node)] += weight;
    }
    std::vector<Holder> holders;
    const WeightScale scale{[&](NodeId node) { return hasWeight[node] ? sums.at(node) : 0; },
                            whole};
    for (const NodeGroup& group : findAccumulationPoints(tree_, dominated_, paths_, scale)) {
      holders.push_back(holderOf(tree_, paths_, group));
      if (namesOwners) holders.back().nativeOwners = commonestOwners(group, own, hasWeight);
    }
    return holders;
  }

 private:
  /// `own` is in the order of its nodes.
  ClassShare commonestOwners(const NodeGroup& group, const Weights& own,
                             const std::vector<bool>& hasWeight) {
    std::map<std::string, ClassShare> byClass;
    std::vector<NodeId> pending;
    for (const NodeGroup::Member member : group.members) {
      pending.push_back(member.node);
    }
    while (!pending.empty()) {
      const NodeId node = pending.back();
      pending.pop_back();
      std::ranges::copy_if(dominated_.of(node), std::back_inserter(pending),
                           [&](NodeId child) { return hasWeight[child]; });
      const auto found = std::ranges::lower_bound(own, node, {}, &Weights::value_type::first);
      if (found == own.end() || found->first != node) continue;
      const std::string& name = paths_.open(node).shape->type->name();
      ClassShare& share = byClass[name];
      share = {name, share.instances + 1, share.bytes + found->second};
    }
    ClassShare most;
    for (const auto& entry : byClass) {
      if (entry.second.bytes > most.bytes) most = entry.second;
    }
    return most;
  }

  DominatorTree tree_;
  NodeLists dominated_ = tree_.dominatedNodes();
  PathBuilder paths_{tree_.retention()};
};

void addStage(const TraceStage& stage, ReachableHeap& heap) {
  const std::uint64_t bytes = stage.marked.bytes();
  heap.objects += stage.marked.objects();
  if (stage.followed == ReferenceStrength::Strong) heap.liveBytes += bytes;
  if (stage.kind == TraceStage::Kind::Finalization) heap.finalizationBytes += bytes;
  if (stage.kind == TraceStage::Kind::Soft) heap.softBytes += bytes;
  if (stage.kind == TraceStage::Kind::Weak) heap.weakBytes += bytes;
}

std::vector<LoaderGroup> loadersOf(const ObjectGraph& graph) {
  std::map<Address, std::uint64_t> classesByLoader;
  for (const LoadedClass& each : graph.classes().all()) {
    // The VM does not count array classes as loaded.
    if (!each.type->name().starts_with('[')) ++classesByLoader[each.loader];
  }
  std::map<std::string, LoaderGroup> byClass;
  for (const auto& [loader, classes] : classesByLoader) {
    const std::string name = loader != 0 ? graph.heap().classOf(loader).name() : "";
    LoaderGroup& group = byClass.try_emplace(name, LoaderGroup{name}).first->second;
    ++group.loaders;
    group.classes += classes;
  }
  std::vector<LoaderGroup> groups;
  groups.reserve(byClass.size());
  for (const auto& [name, group] : byClass) {
    groups.push_back(group);
  }
  std::ranges::stable_sort(groups, std::greater(), &LoaderGroup::classes);
  return groups;
}

Weights weighNodes(const RetentionGraph& retention, std::span<NativeWeight> native) {
  Weights weights;
  for (NodeId node = 1; node < retention.nodes().size() && !native.empty(); ++node) {
    const Address object = retention.nodes()[node].address;
    const auto found = std::ranges::lower_bound(native, object, {}, &NativeWeight::object);
    if (found == native.end() || found->object != object) continue;
    found->isLive = true;
    weights.emplace_back(node, found->bytes);
  }
  return weights;
}

}  // namespace

MemoryUse findHolders(HeapIndex& index, TraceProgress& progress, std::span<NativeWeight> native) {
  ObjectGraph& graph = index.graph();
  const HeapTrace& trace = index.trace(progress);
  for (const NativeWeight& each : native) {
    index.requireNodeFor(each.object, trace);
  }
  const RetentionGraph& retention = index.retention(0, progress);
  ReachableHeap heap;
  for (const TraceStage& stage : trace.stages()) {
    addStage(stage, heap);
  }

  Weights direct;
  Weights mapped;
  Weights classes;
  GraphReader reader(graph);
  for (const NodeId node : retention.notableNodes()) {
    const GraphObject object = reader.open(retention.nodes()[node].address);
    // Array classes are left out, as in the VM's own count.
    if (const LoadedClass* loaded = graph.classes().withMirror(object.address);
        loaded != nullptr && !loaded->type->name().starts_with('[')) {
      ++heap.classes;
      if (!loaded->isPermanent) classes.emplace_back(node, 1);
    }
    if (!object || object.shape->role != HeapRole::DirectBuffer) continue;
    const auto memory = spi::probe([&] {
      return javalib::memoryOf({graph.heap(), object.address});
    });
    if (!memory || memory->bytes == 0) continue;
    (memory->isMapped ? mapped : direct).emplace_back(node, memory->bytes);
    (memory->isMapped ? heap.mappedBytes : heap.directBytes) += memory->bytes;
  }
  heap.isWhole = trace.problems().empty();

  const Weights outside = weighNodes(retention, native);
  std::uint64_t outsideBytes = 0;
  for (const auto& entry : outside) {
    outsideBytes += entry.second;
  }

  HolderFinder finder(retention);
  return {.reachable = heap,
          .holders = finder.ofHeap(),
          .directHolders = finder.of(direct, heap.directBytes),
          .mappedHolders = finder.of(mapped, heap.mappedBytes),
          .classHolders = finder.of(classes, heap.classes),
          .loaders = loadersOf(graph),
          .problems = trace.problems(),
          .nativeHolders = finder.of(outsideBytes >= kLeastNativeBytes ? outside : Weights(),
                                     outsideBytes, true)};
}

}  // namespace jdump::heap
