#pragma once

#include "readers/live/proc_files.h"

namespace jdump::readers::live {

struct ListedProcess {
  TaskId id = 0;
  TaskId parent = 0;
  /// In its own pid namespace.
  TaskId innerId = 0;
  std::string name;
  std::vector<std::string> arguments;
  std::chrono::seconds age{};
  std::uint64_t residentBytes = 0;
};

/// All that /proc shows, in ascending order. One that ends meanwhile is left out.
std::vector<ListedProcess> listProcesses();

}  // namespace jdump::readers::live
