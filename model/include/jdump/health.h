#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jdump/native_memory.h"
#include "jdump/result.h"

namespace jdump {

/// One kind of garbage collection. Times are since the VM's start.
struct CollectionCount final {
  /// As the VM calls it, such as "G1 full collection pauses".
  std::string name;
  /// How many collections have ended.
  std::uint64_t count = 0;
  std::chrono::nanoseconds time{};
  std::optional<std::chrono::nanoseconds> lastEnd = {};
  /// When the collection that was under way began.
  std::optional<std::chrono::nanoseconds> currentStart = {};
  /// This kind stops the program to collect the whole heap.
  bool isFull = false;
  /// The count is of the pauses or phases of concurrent cycles, and not of whole collections.
  bool countsSteps = false;
};

struct HeapUse final {
  /// With garbage that has yet to be collected.
  std::uint64_t usedBytes = 0;
  std::uint64_t maxBytes = 0;
  /// False if `usedBytes` is as the VM last counted it, such as after a collection.
  bool isCurrent = true;
};

/// What the VM has counted. What its release does not record is left out.
struct Health final {
  std::optional<std::chrono::system_clock::time_point> startTime = {};
  std::optional<std::chrono::nanoseconds> uptime = {};
  std::optional<HeapUse> heap = {};
  /// None if the old generation has no limit of its own.
  std::optional<HeapUse> oldGeneration = {};
  Result<std::vector<CollectionCount>> collections =
      Problem{ProblemKind::Unavailable, "they are not read from a log", ""};
  /// Each of these two is none unless it is in use, and has a limit.
  std::optional<HeapUse> metaspace = {};
  std::optional<HeapUse> directMemory = {};
  /// The OutOfMemoryErrors that the VM is known to have thrown for want of each.
  std::uint64_t heapErrors = 0;
  std::uint64_t metaspaceErrors = 0;
  /// The part of the heap that the collector keeps empty to copy into. 0 if it is not known.
  std::uint64_t copyReserveBytes = 0;
  /// The OutOfMemoryErrors for a thread that could not be started.
  std::uint64_t threadErrors = 0;
  /// Those for something else that is neither the heap nor Metaspace, such as native memory.
  std::uint64_t otherErrors = 0;
  /// Those whose cause the VM does not record, or no longer does.
  std::uint64_t unexplainedErrors = 0;
  /// One of the latest collections had to wait for threads to leave JNI critical regions.
  bool wasCollectorLockedOut = false;
  /// Direct memory is over half full, and has no room for another buffer like its largest.
  bool isDirectMemoryTight = false;
  /// If so, the OutOfMemoryErrors for want of it that still lie in the heap.
  std::uint64_t directErrors = 0;
  /// None if that would take a pass over a whole core, and could not show a shortage.
  std::optional<ProcessSize> process = {};
  /// What glibc's malloc() has mapped, whether or not it is in use or resident.
  std::uint64_t mallocBytes = 0;
};

}  // namespace jdump
