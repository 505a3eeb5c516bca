#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// The memory of the whole process, and what lies outside the Java heap. All of it is plain data.
namespace jdump {

struct MemoryLimit final {
  enum class Source {
    Container,
    MaxRam,  ///< The option -XX:MaxRAM.
    Machine,
  };

  std::uint64_t bytes = 0;
  Source source = Source::Machine;
};

/// How many of something a process has, and may have.
struct Quota final {
  std::uint64_t used = 0;
  std::optional<std::uint64_t> limit = {};
};

struct ProcessSize final {
  /// The resident set size, or RSS.
  std::uint64_t residentBytes = 0;
  /// It is worked out from a core's pages. A capture has the kernel's own figure.
  bool isEstimate = true;
  std::optional<MemoryLimit> limit = {};
  /// Only a capture records the open files, and either limit.
  std::optional<Quota> threads = {};
  std::optional<Quota> files = {};
  /// The part of the resident size that Linux can take back: pages of files, beyond a JVM's own.
  std::uint64_t reclaimableBytes = 0;
};

/// Blocks from malloc() that are in use, and have one owner.
struct NativeBlocks final {
  enum class Kind {
    OfJavaObjects,    ///< A field of a live object leads to them.
    AwaitingCleanup,  ///< That object is garbage, and has a cleaner or a finalizer yet to run.
    OfDirectBuffers,
    OfLibrary,  ///< The static data of a native library leads to them.
    OfVm,       ///< The VM, the C library or a thread's stack leads to them.
    Leaked,     ///< Nothing leads to them.
  };

  Kind kind = Kind::OfVm;
  /// The objects' class, or the library's file name. For leaked blocks it is the field of garbage
  /// objects that still points at some, if there is one.
  std::string owner = {};
  /// How many Java objects have them.
  std::uint64_t owners = 0;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
  /// The range of their sizes, which include malloc()'s header.
  std::uint64_t smallest = 0;
  std::uint64_t largest = 0;
  /// The C++ class that many of them have by their vtable, and the library into which many point.
  std::string type = {};
  std::string pointsInto = {};
  /// Most of them begin with text.
  bool isText = false;
  /// For those that await a cleanup: the field that is declared to have such objects, of the class
  /// with the most instances. One of the program's comes before the JDK's.
  std::string usedIn = {};
};

/// The blocks in use that are larger than half of `upTo` bytes.
struct BlockSizes final {
  std::uint64_t upTo = 0;
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;
};

/// What the process's malloc() has.
struct Allocator final {
  /// "glibc", "jemalloc" or "tcmalloc".
  std::string name;
  std::uint64_t usedBytes = 0;
  /// What has been freed, and has not gone back to the system.
  std::uint64_t freeResidentBytes = 0;

  /// The rest is known only of glibc's. This is the part of the free bytes that fills whole pages,
  /// which malloc_trim() could give back.
  std::uint64_t trimmableBytes = 0;
  std::uint64_t arenas = 0;
  /// The arenas over which the free bytes are spread.
  std::uint64_t arenasWithFree = 0;
  std::vector<BlockSizes> sizes = {};
  /// The largest first. Empty if malloc() has too little of the process for it to matter.
  std::vector<NativeBlocks> owners = {};
  /// The file names of the libraries that are neither the JDK's nor the system's.
  std::vector<std::string> libraries = {};
};

/// The pooled buffers of all copies of Netty in a JVM.
struct BufferPools final {
  std::uint64_t pooledBytes = 0;
  /// What has been handed out and not released, and the part of that which can still be reached.
  std::uint64_t handedOutBytes = 0;
  std::uint64_t reachableBytes = 0;
  /// Where the leak detector last saw some of the buffers that were lost, such as
  /// "shop.Decoder.decode(Decoder.java:12)".
  std::vector<std::string> lastSeenAt = {};
  /// The classes of the program's own handlers that must release what they read.
  std::vector<std::string> handlers = {};
};

}  // namespace jdump
