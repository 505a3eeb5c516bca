#pragma once

#include <cstdint>
#include <optional>

#include "jdump/health.h"
#include "spi/objects.h"

// What the JDK's classes mean for who keeps an object alive, and for how that is best said.
namespace jdump::javalib {

enum class HeapRole {
  Plain,
  Collection,
  CollectionNode,
  ThreadLocalMap,
  ThreadLocalEntry,
  ThreadLocal,
  Thread,
  Mirror,  ///< A java.lang.Class.
  Loader,
  Continuation,
  DirectBuffer,
  /// These two are a library's, and are found from how a heap's objects are linked.
  LinkedCollection,
  LinkedNode,
};

HeapRole roleOf(const spi::Class& type);
inline bool isCollection(HeapRole role) {
  return role == HeapRole::Collection || role == HeapRole::ThreadLocalMap ||
         role == HeapRole::LinkedCollection;
}
inline bool isNode(HeapRole role) {
  return role == HeapRole::CollectionNode || role == HeapRole::ThreadLocalEntry;
}

enum class FieldUse {
  Ordinary,
  Structure,      ///< From a collection to its array or its nodes, or to the collection it wraps.
  Content,        ///< From a node to a key, a value or an element.
  LinkedContent,  ///< The same for a LinkedNode, which may have its contents in an array.
};
inline bool isContent(FieldUse use) {
  return use == FieldUse::Content || use == FieldUse::LinkedContent;
}
FieldUse useOfFieldsIn(const spi::Class& declaring);

enum class ThreadLink {
  None,
  /// A field that the JDK gives every thread, such as its task, its thread-locals or its blocker.
  /// Other threads cannot get at it, as they can at the fields of a subclass.
  PrivateToThread,
  /// Up to JDK 18 a group lists its threads, which no program uses to signal them.
  ThreadsOfGroup,
};
ThreadLink threadLinkOf(const spi::Class& declaring, const spi::Field& field);

/// The strength of a field that `declaring` declares, in an object of `type`. None for a link that
/// only the collector uses.
std::optional<ReferenceStrength> strengthOf(const spi::Class& type, const spi::Class& declaring,
                                            const spi::Field& field);
/// For a reference of the strength Finalizer: whether a collection has found its object to be
/// garbage, so that it now waits for its turn.
bool isAwaitingFinalization(const spi::Object& reference);
bool isThreadLocalEntry(std::string_view className);
Address threadLocalOf(const spi::Object& entry);

/// 0 for the bootstrap loader, where that is no object.
Address loaderOf(const spi::Object& mirror);
/// Whether it is one of the JDK's own loaders, whose classes are never unloaded.
bool isPermanentLoader(const spi::Class& type);

/// The memory outside the heap that is freed with a buffer. A slice or a view has none.
struct BufferMemory {
  std::uint64_t bytes = 0;
  bool isMapped = false;
};
BufferMemory memoryOf(const spi::Object& directBuffer);

struct DirectMemory {
  HeapUse use;
  std::uint64_t buffers = 0;
};
/// As the JDK counts it against -XX:MaxDirectMemorySize. None if it has never allocated any.
std::optional<DirectMemory> directMemoryOf(const spi::Heap& heap);
/// What FileChannel has mapped and not yet unmapped, for buffers that are garbage too.
std::uint64_t mappedBytesOf(const spi::Heap& heap);

}  // namespace jdump::javalib
