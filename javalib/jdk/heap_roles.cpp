#include "javalib/jdk/heap_roles.h"

#include <algorithm>
#include <array>

namespace jdump::javalib {
namespace {

constexpr std::string_view kReference = "java.lang.ref.Reference";
constexpr std::string_view kThreadLocalEntry = "java.lang.ThreadLocal$ThreadLocalMap$Entry";

bool isInCollectionsPackage(const spi::Class& type) {
  return type.name().starts_with("java.util.");
}

bool isJdkCollection(const spi::Class& type) {
  constexpr std::array<std::string_view, 13> kBases{
      "java.util.AbstractCollection",
      "java.util.AbstractMap",
      "java.util.Collections$CheckedCollection",
      "java.util.Collections$CheckedMap",
      "java.util.Collections$SynchronizedCollection",
      "java.util.Collections$SynchronizedMap",
      "java.util.Collections$UnmodifiableCollection",
      "java.util.Collections$UnmodifiableMap",
      "java.util.Hashtable",
      "java.util.ImmutableCollections$AbstractImmutableCollection",
      "java.util.TaskQueue",
      "java.util.concurrent.ConcurrentHashMap$CollectionView",
      "java.util.concurrent.CopyOnWriteArrayList"};
  // A library's own collection may begin at one of the abstract classes, and has its own fields.
  const spi::Class* nearest = &type;
  while (nearest != nullptr && !isInCollectionsPackage(*nearest)) {
    nearest = nearest->superclass();
  }
  if (nearest == nullptr || nearest->name().starts_with("java.util.Abstract")) return false;
  return std::ranges::any_of(kBases, [&](auto base) { return nearest->ancestor(base) != nullptr; });
}

bool isJdkNode(const spi::Class& type) {
  constexpr std::array<std::string_view, 7> kEndings{
      "$Node", "$Entry", "$TreeNode", "$TreeBin", "$ForwardingNode", "$DualNode", "Index"};
  return isInCollectionsPackage(type) && !type.name().starts_with("java.util.concurrent.locks.") &&
         std::ranges::any_of(kEndings, [&](auto ending) { return type.name().ends_with(ending); });
}

std::uint64_t staticCounter(const spi::Heap& heap, const spi::Class& type, std::string_view name,
                            std::string_view nameInJdk8) {
  const spi::Field* field = type.findField(name, true);
  if (field == nullptr) field = type.findField(nameInJdk8, true);
  if (field == nullptr) spi::unavailable("{} has no field {} in this release", type.name(), name);
  const Address slot = type.staticBase() + field->offset;
  if (!field->isReference()) return heap.memory().word(slot);
  const auto counter = spi::Object::at(heap, heap.referenceInStatic(slot));
  return counter ? static_cast<std::uint64_t>(counter->integer("value")) : 0;
}

}  // namespace

HeapRole roleOf(const spi::Class& type) {
  using enum HeapRole;
  constexpr std::array<std::pair<std::string_view, HeapRole>, 8> kByAncestor{{
      {"java.lang.Class", Mirror},
      {"java.lang.ClassLoader", Loader},
      {"java.lang.Thread", Thread},
      {"java.lang.ThreadLocal", ThreadLocal},
      {"java.lang.ThreadLocal$ThreadLocalMap", ThreadLocalMap},
      {kThreadLocalEntry, ThreadLocalEntry},
      {"java.nio.DirectByteBuffer", DirectBuffer},
      {"jdk.internal.vm.Continuation", Continuation},
  }};
  for (const auto& [ancestor, role] : kByAncestor) {
    if (type.ancestor(ancestor) != nullptr) return role;
  }
  if (isJdkNode(type)) return CollectionNode;
  return isJdkCollection(type) ? Collection : Plain;
}

FieldUse useOfFieldsIn(const spi::Class& declaring) {
  const HeapRole role = roleOf(declaring);
  if (isNode(role)) return FieldUse::Content;
  const bool isStructure = role == HeapRole::ThreadLocalMap ||
                           (role == HeapRole::Collection && isInCollectionsPackage(declaring));
  return isStructure ? FieldUse::Structure : FieldUse::Ordinary;
}

ThreadLink threadLinkOf(const spi::Class& declaring, const spi::Field& field) {
  const std::string& owner = declaring.name();
  if (owner == "java.lang.Thread" || owner == "java.lang.VirtualThread")
    return ThreadLink::PrivateToThread;
  return owner == "java.lang.ThreadGroup" && field.name == "threads" ? ThreadLink::ThreadsOfGroup
                                                                     : ThreadLink::None;
}

std::optional<ReferenceStrength> strengthOf(const spi::Class& type, const spi::Class& declaring,
                                            const spi::Field& field) {
  using enum ReferenceStrength;
  if (declaring.name() != kReference) return Strong;
  if (field.name == "discovered") return std::nullopt;
  if (field.name != "referent") return Strong;
  if (type.ancestor("java.lang.ref.SoftReference") != nullptr) return Soft;
  if (type.ancestor("java.lang.ref.FinalReference") != nullptr) return Finalizer;
  return type.ancestor("java.lang.ref.PhantomReference") != nullptr ? Phantom : Weak;
}

// A reference's `next` is null for as long as it is active.
bool isAwaitingFinalization(const spi::Object& reference) {
  return reference.expect(kReference).referenceAddress("next") != 0;
}

bool isThreadLocalEntry(std::string_view className) { return className == kThreadLocalEntry; }

Address threadLocalOf(const spi::Object& entry) { return entry.referenceAddress("referent"); }

Address loaderOf(const spi::Object& mirror) { return mirror.referenceAddress("classLoader"); }

bool isPermanentLoader(const spi::Class& type) {
  const std::string& name = type.name();
  return name.starts_with("jdk.internal.loader.ClassLoaders$") ||
         name.starts_with("sun.misc.Launcher$") || name == "com.ibm.oti.vm.BootstrapClassLoader";
}

BufferMemory memoryOf(const spi::Object& directBuffer) {
  const spi::Object buffer = directBuffer.expect("java.nio.DirectByteBuffer");
  if (buffer.referenceAddress("cleaner") == 0) return {};
  return {static_cast<std::uint32_t>(buffer.integer("capacity")),
          buffer.referenceAddress("fd") != 0};
}

std::optional<DirectMemory> directMemoryOf(const spi::Heap& heap) {
  const spi::Class* bits = heap.findBootClass("java.nio.Bits");
  if (bits == nullptr) return std::nullopt;
  const std::uint64_t used = staticCounter(heap, *bits, "TOTAL_CAPACITY", "totalCapacity");
  if (used == 0) return std::nullopt;
  return DirectMemory{{used, staticCounter(heap, *bits, "MAX_MEMORY", "maxMemory")},
                      staticCounter(heap, *bits, "COUNT", "count")};
}

std::uint64_t mappedBytesOf(const spi::Heap& heap) {
  // The count moved to a subclass in JDK 14.
  for (const char* name :
       {"sun.nio.ch.FileChannelImpl$DefaultUnmapper", "sun.nio.ch.FileChannelImpl$Unmapper"}) {
    const spi::Class* type = heap.findBootClass(name);
    if (type != nullptr && type->findField("totalSize", true) != nullptr)
      return staticCounter(heap, *type, "totalSize", "totalSize");
  }
  return 0;
}

}  // namespace jdump::javalib
