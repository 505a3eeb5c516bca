#pragma once

#include "heap/object_graph.h"
#include "util/address_map.h"

namespace jdump::heap {

struct GraphObject {
  /// False if it could not be read.
  explicit operator bool() const { return shape != nullptr; }

  Address address = 0;
  const Shape* shape = nullptr;
  /// Null if the object's bytes are not contiguous in the core.
  const std::byte* bytes = nullptr;
  std::uint64_t size = 0;
  std::uint32_t edges = 0;
  /// All the edges, if the object is irregular.
  const Edge* listed = nullptr;
};

/// The objects that could not be read.
struct Unreadable {
  struct Tally {
    std::uint64_t count = 0;
    /// The problem at the lowest address, so that it does not depend on how threads shared the
    /// work.
    std::optional<std::pair<Address, Problem>> first;

    void add(const Tally& other);
  };

  /// The core lacks them.
  Tally missing;
  /// A reference leads to what is no object.
  Tally corrupt;
};

/// Reads an ObjectGraph for one thread. Its inline functions may run billions of times, and
/// none of them throws a Failure.
class GraphReader {
 public:
  explicit GraphReader(ObjectGraph& graph) : graph_(graph) {}

  GraphObject open(Address address) { return open(address, graph_.bytes().find(address)); }

  [[gnu::always_inline]] GraphObject open(Address address, const HeapBytes::Place& place) {
    using Form = spi::ObjectShape::Form;
    if (place.room < format_.keyOffset + spi::kWordSize) return openAtSegmentEnd(address, place);
    const std::uint64_t key = format_.keyOf(place.bytes);
    const Shape& shape = *shapes_.at(key, [&] { return &graph_.shapeOf(key, address); });
    if (shape.type == nullptr || shape.isIrregular || shape.size > place.room)
      return openIrregular(address, shape, place);
    GraphObject object{address, &shape, place.bytes, shape.size, shape.mirror != 0 ? 1U : 0U};
    if (shape.form == Form::Instance) {
      object.edges += static_cast<std::uint32_t>(shape.slots.size());
      return object;
    }
    const std::uint32_t length = uint32At(place.bytes + format_.lengthOffset);
    object.size =
        spi::alignUp(shape.size + std::uint64_t{length} * shape.elementSize, format_.alignment);
    if (object.size > std::min(place.room, format_.largestPlainArray) || length > INT32_MAX ||
        (length == 0 && shape.variesIfEmpty))
      return openIrregular(address, shape, place);
    if (shape.form == Form::ReferenceArray) object.edges += length;
    return object;
  }

  /// `index` is below object.edges. An array's first edges are its elements.
  [[gnu::always_inline]] Edge edge(const GraphObject& object, std::uint32_t index) {
    if (object.listed != nullptr) return object.listed[index];
    const Shape& shape = *object.shape;
    if (shape.mirror != 0 && index + 1 == object.edges) return {shape.mirror, Label::kClass};
    if (shape.form == spi::ObjectShape::Form::ReferenceArray)
      return {referenceAt(object.bytes + shape.dataOffset +
                          std::uint64_t{index} * format_.referenceSize),
              Label::kElement};
    const Shape::Slot& slot = shape.slots[index];
    return {referenceAt(object.bytes + slot.offset), slot.label, slot.strength};
  }

  /// Where the edge likely leads, for a prefetch.
  [[gnu::always_inline]] Address unhealedTarget(const GraphObject& object,
                                                std::uint32_t index) const {
    const Shape& shape = *object.shape;
    if (object.listed != nullptr || (shape.mirror != 0 && index + 1 == object.edges)) return 0;
    return expand(object.bytes +
                  (shape.form == spi::ObjectShape::Form::ReferenceArray
                       ? shape.dataOffset + std::uint64_t{index} * format_.referenceSize
                       : shape.slots[index].offset));
  }

  [[gnu::always_inline]] Address referenceAt(const std::byte* slot) {
    const Address address = expand(slot);
    return format_.needsHealing && address != 0 ? heal(address) : address;
  }

  /// For a loop that will soon open the object.
  void prefetch(Address address) const { __builtin_prefetch(graph_.bytes().find(address).bytes); }

  /// Records that the core has no object at this address, and returns an empty object.
  GraphObject noteNoObject(Address address);
  Unreadable takeUnreadable() { return std::exchange(unreadable_, {}); }

 private:
  static std::uint32_t uint32At(const std::byte* bytes) {
    std::uint32_t value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return le32toh(value);
  }

  [[gnu::always_inline]] Address expand(const std::byte* slot) const {
    const std::uint64_t stored = format_.referenceSize == 4 ? uint32At(slot) : spi::lowBytes(slot);
    return stored != 0 ? format_.referenceBase + (stored << format_.referenceShift) : 0;
  }

  GraphObject openAtSegmentEnd(Address address, const HeapBytes::Place& place);
  GraphObject openIrregular(Address address, const Shape& shape, const HeapBytes::Place& place);
  Address heal(Address reference);
  void note(Address address, const Problem& problem);

  ObjectGraph& graph_;
  spi::ObjectFormat format_ = graph_.format();
  util::AddressMap<const Shape*, 11> shapes_;
  Unreadable unreadable_;
};

}  // namespace jdump::heap
