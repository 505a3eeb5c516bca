#include "javalib/jdk/collections.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>

#include "spi/limits.h"

namespace jdump::javalib {
namespace {

/// Returns whether to go on.
using Visitor = std::function<bool(const CollectionEntry&)>;

enum class Storage {
  Wrapper,      ///< `field` is another collection.
  KeysOfMap,    ///< `field` is a map.
  Array,        ///< The elements are the first `size` of the array, or all of it.
  Ring,         ///< They begin at the index in the field `key`, and end at a null.
  SparseArray,  ///< They are those that are not null.
  PairArray,    ///< Keys and values take turns.
  Buckets,      ///< An array of lists of nodes.
  List,         ///< A list of nodes.
  Tree,
};

struct Layout {
  std::string_view className;
  Storage storage;
  std::string_view field;
  /// The field that has the number of entries, if there is one.
  std::string_view size = {};
  /// These three are the fields of a node.
  std::string_view key = {};
  std::string_view value = {};
  std::string_view next = "next";
};

using enum Storage;
// A subclass comes before its superclass. The first whose field is there is taken.
constexpr std::array<Layout, 39> kLayouts{{
    {"java.util.ArrayList", Array, "elementData", "size"},
    {"java.util.Vector", Array, "elementData", "elementCount"},
    {"java.util.Arrays$ArrayList", Array, "a"},
    {"java.util.ArrayDeque", Ring, "elements", "", "head"},
    {"java.util.PriorityQueue", Array, "queue", "size"},
    {"java.util.TaskQueue", SparseArray, "queue", "size"},
    {"java.util.LinkedList", List, "first", "size", "", "item"},
    {"java.util.LinkedHashMap", List, "head", "size", "key", "value", "after"},
    {"java.util.HashMap", Buckets, "table", "size", "key", "value"},
    {"java.util.Properties", Wrapper, "map"},
    {"java.util.Hashtable", Buckets, "table", "count", "key", "value"},
    {"java.util.WeakHashMap", Buckets, "table", "size", "referent", "value"},
    {"java.util.IdentityHashMap", PairArray, "table", "size"},
    {"java.util.TreeMap", Tree, "root", "size"},
    {"java.util.HashSet", KeysOfMap, "map"},
    {"java.util.TreeSet", KeysOfMap, "m"},
    {"java.util.Collections$SetFromMap", KeysOfMap, "m"},
    {"java.util.Collections$SynchronizedCollection", Wrapper, "c"},
    {"java.util.Collections$SynchronizedMap", Wrapper, "m"},
    {"java.util.Collections$UnmodifiableCollection", Wrapper, "c"},
    {"java.util.Collections$UnmodifiableMap", Wrapper, "m"},
    {"java.util.ImmutableCollections$ListN", Array, "elements"},
    {"java.util.ImmutableCollections$SetN", SparseArray, "elements", "size"},
    {"java.util.ImmutableCollections$MapN", PairArray, "table", "size"},
    {"java.lang.ThreadLocal$ThreadLocalMap", Buckets, "table", "size", "referent", "value", ""},
    {"java.util.concurrent.ConcurrentHashMap", Buckets, "table", "baseCount", "key", "val"},
    {"java.util.concurrent.ConcurrentHashMap$KeySetView", KeysOfMap, "map"},
    {"java.util.concurrent.CopyOnWriteArrayList", Array, "array"},
    {"java.util.concurrent.CopyOnWriteArraySet", Wrapper, "al"},
    {"java.util.concurrent.ArrayBlockingQueue", Ring, "items", "count", "takeIndex"},
    {"java.util.concurrent.LinkedBlockingQueue", List, "head", "count", "", "item"},
    {"java.util.concurrent.LinkedBlockingDeque", List, "first", "count", "", "item"},
    {"java.util.concurrent.ConcurrentLinkedQueue", List, "head", "", "", "item"},
    {"java.util.concurrent.ConcurrentLinkedDeque", List, "head", "", "", "item"},
    {"java.util.concurrent.LinkedTransferQueue", List, "head", "", "", "item"},
    {"java.util.concurrent.PriorityBlockingQueue", SparseArray, "queue", "size"},
    {"java.util.concurrent.DelayQueue", Wrapper, "q"},
    {"java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue", SparseArray, "queue",
     "size"},
    {"java.util.concurrent.ConcurrentSkipListSet", KeysOfMap, "m"},
}};

/// Returns false if `visit` has. With no name for `next`, the list has only one node.
bool forEachNode(std::optional<spi::Object> node, std::string_view next, const auto& visit) {
  // A list that loops comes back to the node that it had at the last power of two.
  Address landmark = 0;
  for (std::size_t count = 1; node; ++count) {
    if (node->address() == landmark) spi::corrupt("the list at {:#x} loops", landmark);
    if (count > spi::limits::kListLength)
      spi::overLimit("a list has more than {} entries", spi::limits::kListLength);
    if (std::has_single_bit(count)) landmark = node->address();
    if (!visit(*node)) return false;
    const Address following = next.empty() ? 0 : node->referenceAddress(next);
    // A concurrent list marks a node that has left it by linking the node to itself.
    node = spi::Object::at(node->heap(), following != node->address() ? following : 0);
  }
  return true;
}

/// A collection with no wrapper around it.
class Contents {
 public:
  static std::optional<Contents> of(const spi::Object& collection, std::size_t depth = 0) {
    if (depth > spi::limits::kDepth) spi::corrupt("a collection wraps itself");
    for (const Layout& layout : kLayouts) {
      const auto seen = collection.as(layout.className);
      if (!seen || !seen->has(layout.field)) continue;
      if (layout.storage != Wrapper && layout.storage != KeysOfMap) return Contents(*seen, layout);
      auto inner = of(seen->required(layout.field), depth + 1);
      if (inner && layout.storage == KeysOfMap) inner->hasOnlyKeys_ = true;
      return inner;
    }
    return std::nullopt;
  }

  std::uint64_t count() const {
    if (!hasSizeField()) {
      std::uint64_t count = 0;
      visit([&](const CollectionEntry& /*any*/) { return ++count != 0; });
      return count;
    }
    std::int64_t count = object_.view().findField(layout_->size)->isReference()
                             ? object_.required(layout_->size).integer("value")
                             : object_.integer(layout_->size);
    // Under contention, a ConcurrentHashMap spreads its count over cells.
    if (const auto cells =
            layout_->size == "baseCount" ? object_.reference("counterCells") : OptionalObject())
      for (const Address cell : cells->elements())
        count += objectAt(cell).integer("value");
    return static_cast<std::uint64_t>(std::max<std::int64_t>(count, 0));
  }

  void visit(const Visitor& visitor) const {
    const Visitor shown = [&](const CollectionEntry& entry) {
      return visitor(hasOnlyKeys_ ? CollectionEntry{{}, entry.key.value_or(0)} : entry);
    };
    const auto store = object_.reference(layout_->field);
    if (!store) return;
    if (layout_->storage == Tree) return visitTree(*store, shown);
    layout_->storage == List ? static_cast<void>(visitNodes(store, shown))
                             : visitArray(*store, shown);
  }

 private:
  using OptionalObject = std::optional<spi::Object>;

  Contents(const spi::Object& object, const Layout& layout) : object_(object), layout_(&layout) {}

  bool hasSizeField() const { return !layout_->size.empty() && object_.has(layout_->size); }
  spi::Object objectAt(Address address) const { return {object_.heap(), address}; }

  void visitArray(const spi::Object& array, const Visitor& visitor) const {
    const spi::ArrayShape shape = array.heap().arrayShape(array.address());
    const auto at = [&](std::uint64_t index) {
      return array.heap().narrowedTo(
          std::string_view(array.view().name()).substr(1),
          array.heap().referenceAt(shape.elementAt(index % shape.length)));
    };
    const Storage storage = layout_->storage;
    const bool isCounted = storage == Array && hasSizeField();
    const std::uint64_t end =
        std::min<std::uint64_t>(shape.length, isCounted ? count() : INT32_MAX);
    // An earlier release's slim core may have all of a ring, and not where it begins.
    const auto head =
        storage == Ring ? spi::probe([&] { return object_.integer(layout_->key); }) : std::nullopt;
    bool goesOn = true;
    for (std::uint64_t i = 0; goesOn && i < end; i += storage == PairArray ? 2 : 1) {
      const Address element = at(static_cast<std::uint64_t>(head.value_or(0)) + i);
      if (element == 0 && head) break;
      if (element == 0 && storage != Array) continue;
      if (storage == Buckets) {
        goesOn = visitBucket(objectAt(element), i, visitor);
      } else {
        goesOn = visitor(storage == PairArray ? CollectionEntry{element, at(i + 1)}
                                              : CollectionEntry{{}, element});
      }
    }
  }

  bool visitBucket(const spi::Object& bin, std::uint64_t index, const Visitor& visitor) const {
    const std::string& kind = bin.view().name();
    if (!kind.ends_with("$ForwardingNode"))
      return visitNodes(kind.ends_with("$TreeBin") ? bin.reference("first") : bin, visitor);
    // A ConcurrentHashMap that is growing has moved it to two buckets of a table of twice the size.
    const spi::Heap& heap = bin.heap();
    const spi::ArrayShape grown = heap.arrayShape(object_.required("nextTable").address());
    return std::ranges::all_of(std::array{index, index + grown.length / 2}, [&](std::uint64_t at) {
      const auto moved = spi::Object::at(heap, heap.referenceAt(grown.elementAt(at)));
      if (moved && moved->view().name() == kind) spi::unavailable("the map was being resized");
      return !moved || visitBucket(*moved, at, visitor);
    });
  }

  // The concurrent collections have nodes that stand for no entry, or for a thread that wants one.
  bool visitNodes(const OptionalObject& first, const Visitor& visitor) const {
    const bool mayHoldNull = !layout_->className.starts_with("java.util.concurrent.");
    const bool hasTakers = layout_->className.ends_with("TransferQueue");
    return forEachNode(first, layout_->next, [&](const spi::Object& node) {
      CollectionEntry entry{{}, hasOnlyKeys_ ? 0 : node.referenceAddress(layout_->value)};
      if (!layout_->key.empty()) entry.key = node.referenceAddress(layout_->key);
      const Address content = entry.key.value_or(entry.value);
      const bool isEntry = mayHoldNull || (content != 0 && content != node.address() &&
                                           (!hasTakers || node.integer("isData") != 0));
      return !isEntry || visitor(entry);
    });
  }

  static void visitTree(const spi::Object& root, const Visitor& visitor) {
    std::vector<spi::Object> above;
    for (OptionalObject node = root; node || !above.empty();) {
      for (; node; node = node->reference("left")) {
        if (above.size() == spi::limits::kDepth) spi::corrupt("a tree loops");
        above.push_back(*node);
      }
      const spi::Object entry = above.back();
      above.pop_back();
      if (!visitor({entry.referenceAddress("key"), entry.referenceAddress("value")})) return;
      node = entry.reference("right");
    }
  }

  spi::Object object_;
  const Layout* layout_;
  bool hasOnlyKeys_ = false;
};

}  // namespace

std::optional<std::uint64_t> countEntries(const spi::Object& collection) {
  const auto contents = Contents::of(collection);
  return contents ? std::optional(contents->count()) : std::nullopt;
}

std::optional<std::vector<CollectionEntry>> firstEntries(const spi::Object& collection,
                                                         std::size_t most) {
  const auto contents = Contents::of(collection);
  if (!contents) return std::nullopt;
  std::vector<CollectionEntry> entries;
  if (most == 0) return entries;
  contents->visit([&](const CollectionEntry& entry) {
    entries.push_back(entry);
    return entries.size() < most;
  });
  return entries;
}

std::vector<spi::Object> itemsOf(const spi::Object& collection) {
  const auto contents = Contents::of(collection);
  if (!contents) spi::unavailable("the contents of a {} cannot be read", collection.view().name());
  std::vector<spi::Object> items;
  contents->visit([&](const CollectionEntry& entry) {
    if (entry.value != 0) items.emplace_back(collection.heap(), entry.value);
    return true;
  });
  return items;
}

std::optional<std::uint64_t> queueLength(const spi::Object& queue) {
  if (queue.as("java.util.concurrent.SynchronousQueue")) return 0;
  const bool isDelayed =
      queue.as("java.util.concurrent.DelayQueue") ||
      queue.as("java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue");
  return isDelayed ? std::nullopt : countEntries(queue);
}

// Only the JDK's own queues count: a subclass may refuse a task to make its pool grow.
bool isUnbounded(const spi::Object& queue) {
  if (!queue.view().name().starts_with("java.util.concurrent.") || queue.has("items") ||
      queue.as("java.util.concurrent.SynchronousQueue"))
    return false;
  return !queue.has("capacity") || queue.integer("capacity") == INT32_MAX;
}

std::vector<spi::Object> chain(const std::optional<spi::Object>& first, std::string_view next) {
  std::vector<spi::Object> nodes;
  forEachNode(first, next, [&](const spi::Object& node) {
    nodes.push_back(node);
    return true;
  });
  return nodes;
}

}  // namespace jdump::javalib
