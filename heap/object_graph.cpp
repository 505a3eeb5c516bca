#include "heap/object_graph.h"

#include "javalib/holder_names.h"
#include "javalib/jdk/concurrent/locks.h"
#include "javalib/jdk/virtual_threads.h"

namespace jdump::heap {
namespace {

using javalib::HeapRole;
using Form = spi::ObjectShape::Form;

const HeapSource& traceable(const HeapSource& source) {
  source.layout.requireTraceable();
  return source;
}

char checkedElementType(const Shape& array, std::uint64_t referenceSize) {
  const std::string& name = array.type->name();
  const char elementType = name.size() > 1 ? name[1] : '?';
  const auto primitiveSize = spi::primitiveSize(elementType);
  if (array.elementSize != primitiveSize.value_or(referenceSize) ||
      (array.form == Form::PrimitiveArray) != primitiveSize.has_value())
    spi::corrupt("the class {} is damaged", name);
  return elementType;
}

}  // namespace

ObjectGraph::ObjectGraph(const HeapSource& source) : source_(traceable(source)) {
  using enum JavaReference::Kind;
  labels_ = {{Element}, {Class}, {LoadedClass}, {Internal}};
}

const std::vector<spi::Root>& ObjectGraph::roots() {
  if (std::exchange(hasRoots_, true)) return roots_.roots;
  for (const LoadedClass& each : classes_.all()) {
    if (each.isPermanent) roots_.add({JavaRoot::Kind::Class, each.mirror});
  }
  for (const JavaThread thread : source_.threads.all()) {
    const std::size_t first = roots_.roots.size();
    const spi::VmThread& inVm = source_.threads.inVm(thread);
    if (inVm.facts.object) roots_.add({JavaRoot::Kind::Thread, inVm.facts.object->address()});
    inVm.addRoots(roots_);
    for (spi::Root& root : std::span(roots_.roots).subspan(first)) {
      root.thread = thread;
    }
  }
  layout().addGlobalRoots(roots_);
  return roots_.roots;
}

std::vector<Problem> ObjectGraph::problems() const {
  std::vector<Problem> all;
  for (const Gap& gap : roots_.gaps.all()) {
    Problem& problem = all.emplace_back(gap.problem);
    problem.message =
        fmt::format("{} could not be read{}, so some objects may be missing: {}", gap.what,
                    gap.count > 1 ? fmt::format(" ({} times)", gap.count) : "", problem.message);
  }
  return all;
}

LabelId ObjectGraph::labelOf(const spi::Class& declaring, const spi::Field& field) {
  const auto [entry, isNew] = labelIds_.try_emplace(
      declaring.name() + (field.isStatic ? ';' : '/') + field.name, labels_.size());
  if (isNew && field.isStatic) {
    labels_.push_back({JavaReference::Kind::StaticField, declaring.name(), field.name});
  } else if (isNew) {
    labels_.push_back({JavaReference::Kind::Field, declaring.name(), field.name,
                       javalib::useOfFieldsIn(declaring), javalib::threadLinkOf(declaring, field)});
  }
  return entry->second;
}

Shape ObjectGraph::readShape(Address object) {
  Shape shape{layout().shapeOf(object)};
  if (shape.form == Form::Hole) spi::corrupt("there is no object at {:#x}", object);
  const spi::Class& type = *shape.type;
  for (const spi::Class* declaring = &type; declaring != nullptr && !shape.isArray();
       declaring = declaring->superclass()) {
    for (const spi::Field& field : declaring->declaredFields()) {
      if (field.isStatic || !field.isReference()) continue;
      if (shape.form == Form::Instance &&
          std::uint64_t{field.offset} + format_.referenceSize > shape.size)
        spi::corrupt("the field {} lies outside the objects of {}", field.name, type.name());
      if (const auto strength = javalib::strengthOf(type, *declaring, field))
        shape.slots.push_back({field.offset, labelOf(*declaring, field), *strength});
    }
  }
  if (const LoadedClass* loaded = classes_.of(type); loaded != nullptr && !loaded->isPermanent)
    shape.mirror = loaded->mirror;
  if (shape.isArray()) shape.elementType = checkedElementType(shape, format_.referenceSize);
  shape.role = javalib::roleOf(type);
  shape.isLock = javalib::isOwnableLock(type);
  shape.isIrregular = shape.form == Form::Varying || shape.role == HeapRole::Mirror ||
                      shape.role == HeapRole::Loader || shape.role == HeapRole::Continuation;
  shape.id = static_cast<std::uint32_t>(shapes_.size());
  shape.nameId = nameIds_.try_emplace(type.name(), nameIds_.size()).first->second;
  if (shape.role == HeapRole::Plain && javalib::isOfProgram(type.name())) {
    const std::string package = type.name().substr(0, type.name().rfind('.') + 1);
    shape.packageId = packageIds_.try_emplace(package, packageIds_.size() + 1).first->second;
  }
  return shape;
}

std::optional<std::uint64_t> ObjectGraph::keyOf(Address object) {
  const std::lock_guard lock(mutex_);
  return spi::probe([&] {
    return format_.keyOf(heap().memory().bytes(object, format_.keyOffset + spi::kWordSize).data());
  });
}

const Shape& ObjectGraph::shapeOf(std::uint64_t key, Address object) {
  const std::lock_guard lock(mutex_);
  if (const auto known = shapes_.find(key); known != shapes_.end()) return known->second;
  Shape shape;
  try {
    shape = readShape(object);
  } catch (const spi::Failure& failure) {
    shape.problem = failure.problem();
  }
  return *shapesById_.emplace_back(&shapes_.emplace(key, std::move(shape)).first->second);
}

void ObjectGraph::requireWithin(Address object, Address lastByte) const {
  std::array<std::byte, 1> byte{};
  const auto fault = heap().memory().tryRead(lastByte, byte);
  if (fault && fault->cause == spi::FaultCause::CutOff) heap().memory().read(lastByte, byte);
  if (fault) spi::corrupt("the object at {:#x} is too large for its place", object);
}

void ObjectGraph::addOwnEdges(Address object, const Shape& shape, std::vector<Edge>& out) const {
  for (const Shape::Slot& slot : shape.slots) {
    out.push_back({heap().referenceAt(object + slot.offset), slot.label, slot.strength});
  }
  for (const spi::AddressRange& piece :
       shape.isArray() ? layout().elementsOf(object) : std::vector<spi::AddressRange>()) {
    if (piece.size() != 0) requireWithin(object, piece.end - 1);
    for (Address at = piece.begin; shape.form == Form::ReferenceArray && at < piece.end;
         at += shape.elementSize) {
      out.push_back({heap().referenceAt(at), Label::kElement});
    }
  }
  if (shape.mirror != 0) out.push_back({shape.mirror, Label::kClass});
}

void ObjectGraph::addEdgesOfClass(const LoadedClass& loaded, std::vector<Edge>& out) {
  const spi::Class& type = *loaded.type;
  roots_.gaps.readEvidence("the static fields of a class", [&] {
    for (const spi::Field& field : type.declaredFields()) {
      if (field.isStatic && field.isReference())
        out.push_back(
            {heap().referenceInStatic(type.staticBase() + field.offset), labelOf(type, field)});
    }
    if (!loaded.isPermanent && type.superclass() != nullptr)
      out.push_back({type.superclass()->mirror(), Label::kInternal});
  });
  roots_.gaps.readEvidence("the constants of a class", [&] {
    for (const Address constant : layout().constantsOf(type)) {
      out.push_back({constant, Label::kInternal});
    }
  });
}

void ObjectGraph::addEdgesOfContinuation(Address continuation, std::vector<Edge>& out) {
  if (!listedContinuations_) {
    listedContinuations_.emplace();
    for (const JavaThread thread : source_.threads.all()) {
      if (!thread.isVirtual() || !thread.object()) continue;
      spi::probe([&] {
        const javalib::VirtualThreadObject fields({heap(), thread.object()->address()});
        listedContinuations_->insert(fields.continuation().address());
      });
    }
  }
  if (listedContinuations_->contains(continuation)) return;
  roots_.gaps.readEvidence("the frames of a continuation", [&] {
    for (const Address object : layout().referencesInFrames(continuation)) {
      out.push_back({object, Label::kInternal});
    }
  });
}

const ObjectGraph::IrregularObject& ObjectGraph::irregular(Address object, const Shape& shape) {
  const std::lock_guard lock(mutex_);
  if (const auto known = irregulars_.find(object); known != irregulars_.end()) return known->second;
  IrregularObject read{layout().sizeOf(object), {}};
  if (!shape.isArray()) requireWithin(object, object + read.size - 1);
  addOwnEdges(object, shape, read.edges);
  if (const LoadedClass* loaded = classes_.withMirror(object)) addEdgesOfClass(*loaded, read.edges);
  for (const Address mirror : classes_.mirrorsDefinedBy(object)) {
    read.edges.push_back({mirror, Label::kLoadedClass});
  }
  if (shape.role == HeapRole::Continuation) addEdgesOfContinuation(object, read.edges);
  return irregulars_.emplace(object, std::move(read)).first->second;
}

Problem ObjectGraph::whyUnreadable(Address object) {
  const std::lock_guard lock(mutex_);
  const auto header =
      spi::attempt([&] { return heap().memory().bytes(object, 2 * spi::kWordSize); });
  if (!header) return header.problem();
  return {ProblemKind::Corrupt, fmt::format("there is no object at {:#x}", object), ""};
}

}  // namespace jdump::heap
