#pragma once

#include <deque>
#include <mutex>
#include <unordered_map>
#include <unordered_set>

#include "heap/class_table.h"
#include "heap/heap_bytes.h"
#include "javalib/jdk/heap_roles.h"
#include "util/name_map.h"

namespace jdump::heap {

using LabelId = std::uint32_t;

/// What kind of reference an edge is. Fields of the same name in classes of the same name share
/// one.
struct Label {
  static constexpr LabelId kElement = 0;
  static constexpr LabelId kClass = 1;
  static constexpr LabelId kLoadedClass = 2;
  static constexpr LabelId kInternal = 3;

  JavaReference::Kind kind;
  std::string owner = {};
  std::string name = {};
  javalib::FieldUse use = javalib::FieldUse::Ordinary;
  javalib::ThreadLink threadLink = javalib::ThreadLink::None;
};

struct Edge {
  /// 0 for null.
  Address target = 0;
  LabelId label = 0;
  ReferenceStrength strength = ReferenceStrength::Strong;
};

/// What all objects with the same header have in common.
struct Shape : spi::ObjectShape {
  struct Slot {
    std::uint32_t offset;
    LabelId label;
    ReferenceStrength strength;
  };

  std::vector<Slot> slots = {};
  /// Its Class, if that could be unloaded. Each object then has one more edge, which leads there.
  Address mirror = 0;
  /// For an array, the first character of its elements' descriptor.
  char elementType = 0;
  javalib::HeapRole role = javalib::HeapRole::Plain;
  /// The objects are java.util.concurrent locks that can have an owner.
  bool isLock = false;
  /// The objects have edges that are not in their own bytes, or sizes that vary.
  bool isIrregular = false;
  /// Counts up from 0, for each shape and for each name of a class.
  std::uint32_t id = 0;
  std::uint32_t nameId = 0;
  /// The same for the classes of one package. It is 0 for the JDK's, and for arrays.
  std::uint32_t packageId = 0;
  /// Set, with no type, if the header is not an object's.
  std::optional<Problem> problem = {};
};

/// The heap as objects, the references between them, and roots; for any VM and collector. A class
/// is its java.lang.Class, with edges for its static fields. GraphReader goes through it.
class ObjectGraph : public backend::NonCopyable {
 public:
  struct IrregularObject {
    std::uint64_t size = 0;
    std::vector<Edge> edges;
  };

  /// Throws if the heap cannot be traced.
  explicit ObjectGraph(const HeapSource& source);

  const HeapSource& source() const { return source_; }
  const spi::Heap& heap() const { return source_.objects; }
  const spi::HeapLayout& layout() const { return source_.layout; }
  const spi::ObjectFormat& format() const { return format_; }
  const HeapBytes& bytes() const { return bytes_; }
  const ClassTable& classes() const { return classes_; }
  const Label& label(LabelId id) const { return labels_[id]; }

  /// For what only a trace shows. No other thread may be using the graph.
  void setRole(const Shape& shape, javalib::HeapRole role) { shapesById_[shape.id]->role = role; }
  void setUse(LabelId id, javalib::FieldUse use) { labels_[id].use = use; }

  /// Walks every stack, at the first call.
  const std::vector<spi::Root>& roots();
  /// As in spi::RootList. Call roots() first.
  std::span<const Address> weaklyHeld() const { return roots_.weaklyHeld; }
  /// Why roots or edges may be missing, as far as they have been read.
  std::vector<Problem> problems() const;

  // These ask the VM's reader, and take a lock so that any thread may call them.
  /// None if the header cannot be read.
  std::optional<std::uint64_t> keyOf(Address object);
  const Shape& shapeOf(std::uint64_t key, Address object);
  /// Throws if the object cannot be read.
  const IrregularObject& irregular(Address object, const Shape& shape);
  Problem whyUnreadable(Address object);

 private:
  Shape readShape(Address object);
  LabelId labelOf(const spi::Class& declaring, const spi::Field& field);
  void requireWithin(Address object, Address lastByte) const;
  void addOwnEdges(Address object, const Shape& shape, std::vector<Edge>& out) const;
  void addEdgesOfClass(const LoadedClass& loaded, std::vector<Edge>& out);
  void addEdgesOfContinuation(Address continuation, std::vector<Edge>& out);

  const HeapSource& source_;
  spi::ObjectFormat format_ = layout().format();
  HeapBytes bytes_{source_};
  spi::RootList roots_;
  bool hasRoots_ = false;
  ClassTable classes_{heap(), layout(), roots_.gaps};

  std::mutex mutex_;
  std::deque<Label> labels_;
  util::NameMap<LabelId> labelIds_;
  util::NameMap<std::uint32_t> nameIds_;
  util::NameMap<std::uint32_t> packageIds_;
  std::unordered_map<std::uint64_t, Shape> shapes_;
  std::vector<Shape*> shapesById_;
  std::unordered_map<Address, IrregularObject> irregulars_;
  /// The continuations of the listed virtual threads, whose frames are roots already.
  std::optional<std::unordered_set<Address>> listedContinuations_;
};

}  // namespace jdump::heap
