#include "runtime/heap/holders.h"

#include <algorithm>

#include "runtime/heap/holder_contents.h"
#include "runtime/heap/holder_paths.h"

namespace jdump::runtime {
namespace {

using javalib::HeapRole;
using Weights = std::vector<std::pair<NodeId, std::uint64_t>>;

class HolderFinder {
 public:
  explicit HolderFinder(const RetentionGraph& retention) : retention_(retention) {}

  std::vector<Holder> ofHeap() {
    const auto nodes = retention_.nodes();
    const WeightScale scale{[&](NodeId node) { return nodes[node].retainedBytes; },
                            nodes[RetentionGraph::kTop].retainedBytes};
    std::vector<Holder> holders;
    for (const NodeGroup& group : findPiles(retention_, dominated_, paths_, scale)) {
      addContents(retention_, dominated_, paths_, group,
                  holders.emplace_back(holderOf(retention_, paths_, group)));
    }
    return holders;
  }

  /// The holders of a weight that only some objects have, such as direct memory.
  std::vector<Holder> of(const Weights& own, std::uint64_t whole) {
    if (own.empty()) return {};
    std::vector<std::uint64_t> weights(retention_.nodes().size());
    for (const auto& [node, weight] : own) {
      weights[node] = weight;
    }
    for (auto node = static_cast<NodeId>(weights.size()); node-- > 1;) {
      weights[retention_.dominatorOf(node)] += weights[node];
    }
    std::vector<Holder> holders;
    const WeightScale scale{[&](NodeId node) { return weights[node]; }, whole};
    for (const NodeGroup& group : findPiles(retention_, dominated_, paths_, scale)) {
      holders.push_back(holderOf(retention_, paths_, group));
    }
    return holders;
  }

 private:
  const RetentionGraph& retention_;
  NodeLists dominated_ = dominatedNodes(retention_);
  PathBuilder paths_{retention_};
};

void addStage(const TraceStage& stage, ReachableHeap& heap) {
  const std::uint64_t bytes = stage.marked.bytes();
  heap.objects += stage.marked.objects();
  if (stage.isLive()) heap.liveBytes += bytes;
  if (stage.kind == TraceStage::Kind::Finalization) heap.finalizationBytes += bytes;
  if (stage.kind == TraceStage::Kind::Soft) heap.softBytes += bytes;
  if (stage.kind == TraceStage::Kind::Weak) heap.weakBytes += bytes;
}

}  // namespace

void findHolders(ObjectGraph& graph, MemoryUse& use) {
  HeapTrace trace(graph, 2);
  RetentionGraph retention(trace, [](const Shape& shape) {
    return shape.role == HeapRole::Mirror || shape.role == HeapRole::DirectBuffer ||
           shape.role == HeapRole::ThreadLocal;
  });
  ReachableHeap heap;
  trace.run(HeapTrace::Plan::FramesLast, [&](const TraceStage& stage) {
    addStage(stage, heap);
    if (stage.isLive()) retention.add(stage);
  });
  retention.finish();

  Weights direct;
  Weights mapped;
  Weights classes;
  GraphReader reader(graph);
  for (const NodeId node : retention.wanted()) {
    const GraphObject object = reader.open(retention.nodes()[node].address);
    // As in the VM's own count, the class of an array is none.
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

  HolderFinder finder(retention);
  use.holders = finder.ofHeap();
  use.directHolders = finder.of(direct, heap.directBytes);
  use.mappedHolders = finder.of(mapped, heap.mappedBytes);
  use.classHolders = finder.of(classes, heap.classes);
  use.problems = trace.problems();
  heap.isWhole = use.problems.empty();
  use.reachable = heap;
}

Instances findInstances(ObjectGraph& graph, const std::function<bool(JavaClass)>& isWanted,
                        std::size_t most) {
  std::unordered_map<const Shape*, bool> answers;
  const auto isOfWantedClass = [&](const Shape& shape) {
    const auto [answer, isNew] = answers.try_emplace(&shape);
    if (isNew) answer->second = isWanted(JavaClass(shape.type->record()));
    return answer->second;
  };
  HeapTrace trace(graph, 2);
  RetentionGraph retention(trace, [&](const Shape& shape) {
    return shape.role == HeapRole::ThreadLocal || isOfWantedClass(shape);
  });
  trace.run(HeapTrace::Plan::Together, [&](const TraceStage& stage) { retention.add(stage); });
  retention.finish();

  Instances instances{.problems = trace.problems()};
  GraphReader reader(graph);
  const auto nodes = retention.nodes();
  std::vector<NodeId> found;
  for (const NodeId node : retention.wanted()) {
    const GraphObject object = reader.open(nodes[node].address);
    if (!object || !isOfWantedClass(*object.shape)) continue;
    found.push_back(node);
    instances.shallowBytes += object.size;
  }
  instances.count = found.size();
  const std::span largest = std::span(found).first(std::min(most, found.size()));
  std::ranges::partial_sort(found, found.begin() + std::ssize(largest), {}, [&](NodeId node) {
    return std::pair(~nodes[node].retainedBytes, nodes[node].address);
  });
  PathBuilder paths(retention);
  for (const NodeId node : largest) {
    const Address address = nodes[node].address;
    instances.largest.push_back({graph.heap().describe(address), reader.open(address).size,
                                 nodes[node].retainedBytes, paths.pathTo(node)});
  }
  return instances;
}

}  // namespace jdump::runtime
