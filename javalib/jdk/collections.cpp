#include "javalib/jdk/collections.h"

#include <unordered_set>

#include "spi/limits.h"

namespace jdump::javalib {
namespace {

using Objects = std::vector<spi::Object>;

std::optional<spi::Object> asConcurrent(const spi::Object& object, std::string_view name) {
  return object.as(fmt::format("java.util.concurrent.{}", name));
}

Objects elementsOf(const std::optional<spi::Object>& array) {
  Objects objects;
  for (const Address address : array ? array->elements() : std::vector<Address>()) {
    objects.emplace_back(array->heap(), address);
  }
  return objects;
}

void addFieldOfEach(const Objects& nodes, std::string_view field, Objects& out) {
  for (const spi::Object& node : nodes) {
    if (const auto content = node.reference(field)) out.push_back(*content);
  }
}

}  // namespace

Objects chain(std::optional<spi::Object> first, std::string_view next) {
  Objects nodes;
  for (auto node = first; node; node = node->reference(next)) {
    // A concurrent list marks a node that has left it by linking the node to itself.
    if (!nodes.empty() && nodes.back().address() == node->address()) break;
    const bool loops = !nodes.empty() && nodes[nodes.size() / 2].address() == node->address();
    if (loops) spi::corrupt("the list at {:#x} loops", first->address());
    if (nodes.size() == spi::limits::kListLength) {
      spi::overLimit("a list has more than {} entries", spi::limits::kListLength);
    }
    nodes.push_back(*node);
  }
  return nodes;
}

Objects setMembers(const spi::Object& set) {
  const spi::Object map = set.required("map");
  Objects found;
  for (const std::string_view table : {"table", "nextTable"}) {
    if (!map.has(table)) continue;
    for (const spi::Object& bin : elementsOf(map.reference(table))) {
      const bool isTree = bin.view().name().ends_with("$TreeBin");
      addFieldOfEach(chain(isTree ? bin.reference("first") : bin, "next"), "key", found);
    }
  }
  // While a ConcurrentHashMap grows, a key may be in both of its tables.
  std::unordered_set<Address> seen;
  std::erase_if(found, [&](const spi::Object& key) { return !seen.insert(key.address()).second; });
  return found;
}

Objects queuedItems(const spi::Object& queue) {
  Objects items;
  const auto linked = [&](const spi::Object& list, std::string_view head) {
    addFieldOfEach(chain(list.reference(head), "next"), "item", items);
    return items;
  };
  for (const std::string_view name : {"LinkedBlockingQueue", "LinkedTransferQueue"}) {
    if (const auto list = asConcurrent(queue, name)) return linked(*list, "head");
  }
  if (const auto list = asConcurrent(queue, "LinkedBlockingDeque")) return linked(*list, "first");
  if (const auto ring = asConcurrent(queue, "ArrayBlockingQueue"))
    return elementsOf(ring->reference("items"));
  for (const std::string_view name :
       {"PriorityBlockingQueue", "ScheduledThreadPoolExecutor$DelayedWorkQueue"}) {
    if (const auto heap = asConcurrent(queue, name)) return elementsOf(heap->reference("queue"));
  }
  spi::unavailable("the contents of a {} cannot be read", queue.view().name());
}

std::optional<std::uint64_t> queueLength(const spi::Object& queue) {
  const auto counted = [](std::int64_t count) { return std::max<std::int64_t>(count, 0); };
  if (const auto list = asConcurrent(queue, "LinkedBlockingQueue"))
    return counted(list->required("count").integer("value"));
  for (const std::string_view name : {"LinkedBlockingDeque", "ArrayBlockingQueue"}) {
    if (const auto list = asConcurrent(queue, name)) return counted(list->integer("count"));
  }
  if (const auto heap = asConcurrent(queue, "PriorityBlockingQueue"))
    return counted(heap->integer("size"));
  if (asConcurrent(queue, "SynchronousQueue")) return 0;
  const auto transfers = asConcurrent(queue, "LinkedTransferQueue");
  if (!transfers) return std::nullopt;
  // Only nodes with an item count. The others stand for takers, or for items already taken.
  const Objects nodes = chain(transfers->reference("head"), "next");
  return std::count_if(nodes.begin(), nodes.end(), [](const spi::Object& node) {
    const Address item = node.referenceAddress("item");
    return node.integer("isData") != 0 && item != 0 && item != node.address();
  });
}

// Only the JDK's own queues count: a subclass may refuse a task to make its pool grow.
bool isUnbounded(const spi::Object& queue) {
  if (!queue.view().name().starts_with("java.util.concurrent.") || queue.has("items") ||
      asConcurrent(queue, "SynchronousQueue"))
    return false;
  return !queue.has("capacity") || queue.integer("capacity") == INT32_MAX;
}

}  // namespace jdump::javalib
