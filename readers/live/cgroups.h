#pragma once

#include "readers/live/proc_files.h"

namespace jdump::readers::live {

/// Of a process's group and those above it, the one with the lowest limit of memory.
struct MemoryGroup {
  /// None if no group has a limit.
  static std::optional<MemoryGroup> of(TaskId process);

  /// What all its processes have that Linux cannot drop, as it can the cache of files.
  std::uint64_t firmBytes() const;

  std::string folder;
  std::uint64_t limit = 0;
};

/// None if no group of the process limits its threads.
std::optional<std::uint64_t> groupThreadLimitOf(TaskId process);

/// How many more bytes the machine, and this process's container, have to give.
std::uint64_t freeMemory();

}  // namespace jdump::readers::live
