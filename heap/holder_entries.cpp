#include "heap/holder_entries.h"

#include <map>

#include "javalib/jdk/collections.h"
#include "javalib/jdk/strings.h"

namespace jdump::heap {
namespace {

constexpr std::size_t kSampledKeys = 2048;
constexpr std::size_t kFewEntries = 16;

/// In each library that was tried, a node of a map has a key before any other content.
std::vector<Address> keysOfLinkedMap(ObjectGraph& graph, const GraphObject& map) {
  GraphReader reader(graph);
  std::vector<Address> keys;
  std::vector<GraphObject> pending{map};
  for (std::size_t steps = 0; !pending.empty() && steps < 2 * kSampledKeys; ++steps) {
    const GraphObject node = pending.back();
    pending.pop_back();
    bool wantsKey = node.address != map.address;
    for (std::uint32_t i = 0; i < std::min<std::size_t>(node.edges, kSampledKeys); ++i) {
      const Edge edge = reader.edge(node, i);
      const GraphObject child = edge.target != 0 ? reader.open(edge.target) : GraphObject();
      if (!child || edge.label == Label::kClass) continue;
      if (isInsideCollection(graph.label(edge.label), *child.shape)) {
        pending.push_back(child);
      } else if (wantsKey && (node.shape->isArray() ||
                              graph.label(edge.label).name.find("key") != std::string::npos)) {
        keys.push_back(child.address);
        wantsKey = false;
      }
    }
  }
  return keys;
}

KeyPattern::Form formOf(std::string_view text) {
  using enum KeyPattern::Form;
  constexpr std::size_t kUuidLength = 36;
  if (!text.empty() && text.find_first_not_of("0123456789") == std::string::npos) return Number;
  const bool isUuid = text.size() == kUuidLength && std::ranges::count(text, '-') == 4 &&
                      text.find_first_not_of("0123456789abcdefABCDEF-") == std::string::npos;
  return isUuid ? Uuid : Any;
}

void describeTexts(const spi::Heap& heap, std::span<const Address> keys, KeyPattern& pattern) {
  constexpr std::size_t kLongestKey = 1000;
  std::string prefix;
  for (const Address key : keys) {
    const javalib::StringStart start = javalib::readStringStart({heap, key}, kLongestKey);
    const auto length = static_cast<std::uint64_t>(
        std::ranges::count_if(start.text, [](char byte) { return (byte & 0xc0) != 0x80; }));
    if (key == keys.front()) {
      pattern = {pattern.className, length, length, formOf(start.text), 0, key};
      prefix = start.text;
    }
    pattern.shortest = std::min(pattern.shortest, length);
    pattern.longest = std::max(pattern.longest, length);
    if (formOf(start.text) != pattern.form) pattern.form = KeyPattern::Form::Any;
    prefix.erase(std::ranges::mismatch(prefix, start.text).in1, prefix.end());
  }
  pattern.prefixLength = prefix.size();
}

/// None unless nearly all are of one class.
std::optional<KeyPattern> patternOfKeys(const spi::Heap& heap, std::span<const Address> keys) {
  std::map<std::string_view, std::vector<Address>> byClass;
  for (const Address key : keys) {
    byClass[heap.classOf(key).name()].push_back(key);
  }
  for (const auto& [name, like] : byClass) {
    if (like.size() <= kFewEntries || 10 * like.size() < 9 * keys.size()) continue;
    KeyPattern pattern{std::string(name)};
    if (name == "java.lang.String") describeTexts(heap, like, pattern);
    return pattern;
  }
  return std::nullopt;
}

}  // namespace

void describeEntries(ObjectGraph& graph, Holder& holder) {
  const GraphObject object = GraphReader(graph).open(holder.address);
  if (!object || holder.count != 1) return;
  const spi::Heap& heap = graph.heap();
  if (object.shape->role == javalib::HeapRole::LinkedCollection &&
      object.shape->type->name().ends_with("Map"))
    holder.keys = patternOfKeys(heap, keysOfLinkedMap(graph, object));
  const auto entries = javalib::firstEntries({heap, holder.address}, kSampledKeys);
  if (!entries) return;
  std::vector<Address> keys;
  std::map<std::string, std::uint64_t> values;
  for (const javalib::CollectionEntry& entry : *entries) {
    if (entry.key.value_or(0) != 0) keys.push_back(*entry.key);
    if (entry.value != 0 && entries->size() <= kFewEntries)
      ++values[heap.classOf(entry.value).name()];
  }
  holder.keys = patternOfKeys(heap, keys);
  for (const auto& [name, count] : values) {
    holder.entries.push_back({name, count});
  }
}

}  // namespace jdump::heap
