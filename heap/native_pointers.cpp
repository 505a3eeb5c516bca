#include "heap/native_pointers.h"

#include "heap/heap_walk.h"
#include "javalib/holder_names.h"
#include "util/class_names.h"
#include "util/text.h"

namespace jdump::heap {
namespace {

struct LongField {
  std::uint32_t offset = 0;
  std::string name;
};

bool isOfVm(const spi::Class& type) {
  return util::startsWithAny(
      type.name(), {"java.lang.Thread", "java.lang.Class", "java.lang.Module", "java.lang.invoke.",
                    "java.lang.J9", "jdk.internal.loader.", "jdk.internal.vm.", "sun.management."});
}

std::vector<LongField> longFieldsOf(const spi::Class& type, bool areStatic) {
  std::vector<LongField> fields;
  for (const spi::Class* each = &type; each != nullptr;
       each = areStatic ? nullptr : each->superclass()) {
    for (const spi::Field& field : each->declaredFields()) {
      if (field.type() == 'J' && field.isStatic == areStatic && !isOfVm(*each))
        fields.push_back({field.offset, type.name() + "." + field.name});
    }
  }
  return fields;
}

class PointerSearch {
 public:
  PointerSearch(const HeapTrace& trace, const AddressFilter& isWanted)
      : trace_(trace), isWanted_(isWanted) {}

  std::vector<NativePointer> run() && {
    trace_.forEachObject([&](const GraphObject& object) {
      object.shape->isArray() ? searchArray(object) : searchFields(object);
      return true;
    });
    const spi::Memory& memory = graph_.heap().memory();
    for (const LoadedClass& each : graph_.classes().all()) {
      if (!trace_.marks().has(&TraceBits::seen, graph_.bytes().find(each.mirror).index)) continue;
      spi::probe([&] {
        for (const LongField& field : longFieldsOf(*each.type, true)) {
          offer(memory.word(each.type->staticBase() + field.offset), each.mirror);
        }
      });
    }
    for (NativePointer& pointer : found_) {
      if (const auto watched = watchedBy_.find(pointer.owner); watched != watchedBy_.end())
        pointer.owner = watched->second;
    }
    return std::move(found_);
  }

 private:
  struct Layout {
    std::vector<LongField> fields;
    bool isCleaner = false;
  };

  void offer(Address value, Address owner) {
    if (value != 0 && isWanted_(value)) found_.push_back({value, owner});
  }

  const Layout& layoutOf(const Shape& shape) {
    if (shape.id >= layouts_.size()) layouts_.resize(shape.id + 1);
    std::optional<Layout>& layout = layouts_[shape.id];
    if (!layout)
      layout = {
          longFieldsOf(*shape.type, false),
          std::ranges::count(shape.slots, ReferenceStrength::Phantom, &Shape::Slot::strength) != 0};
    return *layout;
  }

  void searchArray(const GraphObject& array) {
    if (array.shape->elementType != 'J' || array.bytes == nullptr) return;
    for (std::uint64_t at = array.shape->dataOffset; at + spi::kWordSize <= array.size;
         at += spi::kWordSize) {
      offer(spi::lowBytes(array.bytes + at), array.address);
    }
  }

  void searchFields(const GraphObject& object) {
    const Layout& layout = layoutOf(*object.shape);
    for (const LongField& field : layout.fields) {
      if (object.bytes != nullptr && field.offset + spi::kWordSize <= object.size)
        offer(spi::lowBytes(object.bytes + field.offset), object.address);
    }
    if (layout.isCleaner) noteCleaner(object);
  }

  // The pointer is in the phantom reference itself, or in the action that it has.
  void noteCleaner(const GraphObject& cleaner) {
    Address watched = 0;
    std::vector<Address> parts{cleaner.address};
    for (std::uint32_t i = 0; i < cleaner.edges; ++i) {
      const Edge edge = reader_.edge(cleaner, i);
      const GraphObject part = edge.target != 0 ? reader_.open(edge.target) : GraphObject();
      if (part && edge.strength == ReferenceStrength::Phantom) {
        watched = edge.target;
      } else if (part && edge.label != Label::kClass && !layoutOf(*part.shape).isCleaner) {
        parts.push_back(edge.target);
      }
    }
    for (const Address part : parts) {
      if (watched != 0) watchedBy_.emplace(part, watched);
    }
  }

  const HeapTrace& trace_;
  const AddressFilter& isWanted_;
  ObjectGraph& graph_ = trace_.graph();
  GraphReader reader_{graph_};
  /// By Shape::id.
  std::deque<std::optional<Layout>> layouts_;
  std::unordered_map<Address, Address> watchedBy_;
  std::vector<NativePointer> found_;
};

}  // namespace

std::vector<NativePointer> findNativePointers(const HeapTrace& trace,
                                              const AddressFilter& isWanted) {
  return PointerSearch(trace, isWanted).run();
}

void forEachPointerInGarbage(const HeapSource& source, const AddressFilter& isWanted,
                             const std::function<void(Address, const std::string&)>& visit) {
  std::unordered_map<const spi::Class*, std::vector<LongField>> fieldsOf;
  const auto hasFields = [&](const spi::Class& type) {
    return !fieldsOf.try_emplace(&type, longFieldsOf(type, false)).first->second.empty();
  };
  std::vector<Address> objects = walkHeap(source, hasFields).picked;
  std::ranges::sort(objects);
  for (const Address object : objects) {
    for (const LongField& field : fieldsOf[&source.objects.classOf(object)]) {
      const Address value = source.objects.memory().word(object + field.offset);
      if (value != 0 && isWanted(value)) visit(value, field.name);
    }
  }
}

std::string commonestFieldFor(const HeapSource& source, std::string className) {
  // A cleaner's record of the object is nested in its class.
  const std::string outermost(util::outermostClassOf(className));
  std::ranges::replace(className, '.', '/');
  std::tuple<bool, std::uint64_t, std::string> best;
  for (const WalkedHeap::Tally& tally : walkHeap(source).tallies) {
    const std::string& name = tally.shape.type->name();
    for (const spi::Class* each = tally.shape.type; each != nullptr; each = each->superclass()) {
      for (const spi::Field& field : each->declaredFields()) {
        if (!field.isStatic && field.descriptor == "L" + className + ";" &&
            util::outermostClassOf(name) != outermost)
          best = std::max(best,
                          {javalib::isOfProgram(name), tally.instances, name + "." + field.name});
      }
    }
  }
  return std::get<std::string>(best);
}

}  // namespace jdump::heap
