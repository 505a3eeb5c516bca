#include "readers/live/process_counts.h"

#include <filesystem>

#include "readers/live/cgroups.h"

namespace jdump::readers::live {

backend::ProcessCounts readProcessCounts(TaskId process) {
  const std::string status = readProcFile(pathInProc(process, "status")).value_or("");
  const std::string limits = readProcFile(pathInProc(process, "limits")).value_or("");
  backend::ProcessCounts counts{
      .residentBytes = 1024 * numberAfter("\nVmRSS:", status),
      .fileBytes = 1024 * numberAfter("\nRssFile:", status),
      .containerLimit = MemoryGroup::of(process).value_or(MemoryGroup()).limit,
      .threadLimit = numberAfter("Max processes", limits),
      .fileLimit = numberAfter("Max open files", limits)};
  if (const auto ofGroup = groupThreadLimitOf(process);
      ofGroup && (counts.threadLimit == 0 || *ofGroup < counts.threadLimit))
    counts.threadLimit = *ofGroup;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(pathInProc(process, "fd"), error), end;
       !error && entry != end; entry.increment(error)) {
    ++counts.openFiles;
  }
  return counts;
}

}  // namespace jdump::readers::live
