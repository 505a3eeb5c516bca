#pragma once

#include "readers/live/proc_files.h"

namespace jdump::readers::live {

struct ListedProcess {
  /// None if it has ended.
  static std::optional<ListedProcess> read(TaskId id);

  // Each of these reads another file.
  std::chrono::seconds age() const;
  /// In its own pid namespace.
  TaskId innerId() const;
  std::vector<std::string> arguments() const;

  TaskId id = 0;
  TaskId parent = 0;
  std::string name;
  std::uint64_t threads = 0;
  std::uint64_t residentBytes = 0;
  /// In clock ticks since the machine's start.
  std::uint64_t startTime = 0;
};

}  // namespace jdump::readers::live
