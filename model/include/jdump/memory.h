#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jdump/native_memory.h"
#include "jdump/result.h"

// Who holds a JVM's memory. All of it is plain data, with names and sizes and no field's value.
// Classes are named as Class.getName() does, without the suffix of a hidden class.
namespace jdump {

/// One step on the way from a root to an object. The first step of a path is its root.
struct PathStep final {
  enum class Via {
    StaticField,
    ThreadLocal,  ///< `owner` and `name` are those of the field that has the ThreadLocal, if any.
    Local,        ///< A variable or an operand of a frame.
    Monitor,      ///< A frame has locked the object.
    Thread,       ///< The object is the Thread of a live thread.
    JniHandle,
    Class,  ///< The object is a Class that is never unloaded.
    Vm,
    Finalization,  ///< The object is garbage that waits for its finalize() to be called.
    SoftReference,
    WeakReference,
    Field,
    Element,   ///< Of an array or a collection, whose inner nodes are left out.
    Internal,  ///< The VM's own link, as from an object to its class, or a loader to its classes.
  };

  Via via = Via::Field;
  /// The class that declares the field, or the frame's method.
  std::string owner = {};
  /// The field's or the variable's name. Empty if there is none, or it is not known.
  std::string name = {};
  /// For a frame.
  std::string method = {};
  /// The name of the thread that has the root. None if several threads each have such a root.
  std::optional<std::string> thread = {};

  /// The class of the objects that the step leads to.
  std::string className = {};
  /// For a java.lang.Class, the class that it stands for.
  std::string represented = {};
  /// How many like objects are reached in this way.
  std::uint64_t count = 1;
  /// For collections: how many entries they have in all.
  std::optional<std::uint64_t> entries = {};

  /// If several threads each have such a root: how many, and what their names have in common, as in
  /// "worker-*". That is empty if they have nothing in common.
  std::uint64_t threads = 0;
  std::string threadNames = {};
};

using Path = std::vector<PathStep>;

/// Like objects that a holder keeps alive, with all that they keep alive in turn.
struct HeldObjects final {
  PathStep step;
  std::uint64_t retainedBytes = 0;
  /// The largest first. Small ones are left out.
  std::vector<HeldObjects> held = {};
};

struct ClassShare final {
  std::string className;
  std::uint64_t instances = 0;
  std::uint64_t bytes = 0;
};

/// What a sample of a map's keys have in common.
struct KeyPattern final {
  enum class Form { Any, Number, Uuid };

  std::string className;
  /// The rest is for Strings. Their lengths are in characters, up to 1,000.
  std::uint64_t shortest = 0;
  std::uint64_t longest = 0;
  Form form = Form::Any;
  /// They all begin with that many bytes of the UTF-8 text of the key at `example`.
  std::uint64_t prefixLength = 0;
  Address example = 0;
  /// None unless the caller has put that text here, for a report.
  std::optional<std::string> prefix = {};
};

/// An object, or a group of like objects, at which memory piles up.
///
/// Its size is what would be freed if the references to its objects were cut, and never has what
/// something else keeps too. For a group it is the sum over the members. Its path leads to all of
/// its objects, unless it is `Scattered`. Cutting the reference that it is named after frees them,
/// unless it is `Shared` or has `otherPaths`.
struct Holder final {
  enum class Kind {
    Object,
    Alike,      ///< Each is reached in the same way, as the same thread-local of many threads is.
    Shared,     ///< The path leads to them all, and other references keep them as well.
    Scattered,  ///< They are in different places. The path is only that of the largest.
  };

  /// What a person would call it: "Registry.SESSIONS", or "the thread-local Pages.CACHE".
  std::string name;
  /// The same with whole names of classes, and nothing that differs between runs.
  std::string stableName;
  /// The largest of the objects.
  Address address = 0;
  /// The heap that would be freed with the objects. A running method's variables are taken to have
  /// ended, where a field leads to the same objects.
  std::uint64_t retainedBytes = 0;
  /// How much it holds of what its list is about: bytes of heap or of buffers, or classes.
  std::uint64_t amount = 0;
  /// A short path to the objects. The last step has their class.
  Path path = {};
  /// For a holder of heap: what it keeps alive, by the way there and by class. The largest first.
  std::vector<HeldObjects> held = {};
  std::vector<ClassShare> madeOf = {};
  /// `held` and `madeOf` are worked out from a sample of the small objects.
  bool isSampled = false;

  Kind kind = Kind::Object;
  /// How many objects it is.
  std::uint64_t count = 1;
  /// Some other ways to the objects, or to an object on the path, which keep them alive too.
  std::vector<Path> otherPaths = {};
  /// For a map that holds heap.
  std::optional<KeyPattern> keys = {};
  /// For a collection with only a few entries: the classes of its values, with no sizes.
  std::vector<ClassShare> entries = {};
  /// For a holder of native memory: the objects below it that have the most of that.
  std::optional<ClassShare> nativeOwners = {};
};

struct MemoryArea final {
  enum class Kind { JavaHeap, Metaspace, Code, Stacks, Direct, Mapped, Malloc, Other, Files };

  Kind kind = Kind::Other;
  std::uint64_t usedBytes = 0;
  std::optional<std::uint64_t> limitBytes = {};
  /// The VM has no count of it, so the pages that are not all zeros were counted.
  bool isEstimate = false;
  /// How many classes, threads, buffers or arenas it has.
  std::optional<std::uint64_t> count = {};
  /// Its part of the process's resident size. The parts of all areas add up to that.
  std::optional<std::uint64_t> residentBytes = {};
};

/// One category of the VM's own tracking of native memory.
struct TrackedMemory final {
  std::string category;
  std::uint64_t bytes = 0;
};

/// The class loaders of one class.
struct LoaderGroup final {
  /// Empty for the bootstrap loader.
  std::string className;
  std::uint64_t loaders = 0;
  std::uint64_t classes = 0;
};

struct ReachableHeap final {
  std::uint64_t objects = 0;
  /// What no collection can free. It includes `finalizationBytes`.
  std::uint64_t liveBytes = 0;
  std::uint64_t finalizationBytes = 0;
  /// What only soft references lead to, and what only weaker ones do.
  std::uint64_t softBytes = 0;
  std::uint64_t weakBytes = 0;
  /// The direct buffers, mapped buffers and classes that no collection can free.
  std::uint64_t directBytes = 0;
  std::uint64_t mappedBytes = 0;
  std::uint64_t classes = 0;
  /// Every root, and all that it leads to, could be read.
  bool isWhole = true;
};

/// Memory that the program could do without, below one of its fields.
struct Waste final {
  enum class Kind { DuplicateStrings, DuplicateArrays, EmptyCollections, OversizedCollections };

  Kind kind;
  /// The last field on a short path to the objects that is not the JDK's, or else the last static
  /// one, such as "shop.Order.status". Empty if there is neither.
  std::string holder;
  std::uint64_t count = 0;
  /// What would be saved.
  std::uint64_t bytes = 0;
};

struct MemoryUse final {
  static constexpr bool kHasLists = true;

  /// None if the heap could not be traced. The first of the problems then says why.
  std::optional<ReachableHeap> reachable = {};
  /// Each list has the largest first. No holder in a list keeps another of them alive.
  std::vector<Holder> holders = {};
  std::vector<Holder> directHolders = {};
  std::vector<Holder> mappedHolders = {};
  /// Of the classes that could be unloaded.
  std::vector<Holder> classHolders = {};
  std::vector<LoaderGroup> loaders = {};
  /// An area that could not be measured is left out.
  std::vector<MemoryArea> areas = {};
  /// Empty unless the VM was tracking.
  std::vector<TrackedMemory> tracked = {};
  /// Why roots, objects or areas are missing.
  std::vector<Problem> problems = {};
  /// None unless the caller has put the result of JavaHeap::waste() here, for a report.
  std::optional<std::vector<Waste>> waste = {};
  /// These are none for a heap dump, and the last two where there is no such thing to read.
  std::optional<ProcessSize> process = {};
  std::optional<Allocator> allocator = {};
  std::optional<BufferPools> bufferPools = {};
  /// Of the blocks from malloc() that Java objects point at, apart from direct buffers.
  std::vector<Holder> nativeHolders = {};
};

}  // namespace jdump
