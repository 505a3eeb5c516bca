#include "readers/live/process_counts.h"

#include <filesystem>
#include <fstream>
#include <sstream>

namespace jdump::readers::live {
namespace {

/// 0 stands for no limit.
std::uint64_t lowerLimit(std::uint64_t first, std::uint64_t second) {
  return first == 0 || (second != 0 && second < first) ? second : first;
}

/// 0 for a word, such as "max" or "unlimited", and for the number that stands for that.
std::uint64_t numberAfter(std::string_view label, const std::string& text) {
  constexpr std::uint64_t kUnlimited = std::uint64_t{1} << 60;
  const std::size_t at = text.find(label);
  std::uint64_t number = 0;
  if (at != std::string::npos) std::istringstream(text.substr(at + label.size())) >> number;
  return number < kUnlimited ? number : 0;
}

// A group is held to the limits of all above it. A container sees its own group as the root, while
// the host sees the whole path.
std::uint64_t cgroupLimit(TaskId process, const std::string& controller, const char* inVersion1,
                          const char* inVersion2) {
  std::uint64_t limit = 0;
  std::ifstream groups(pathInProc(process, "cgroup"));
  for (std::string id, names, path; std::getline(groups, id, ':') &&
                                    std::getline(groups, names, ':') &&
                                    std::getline(groups, path);) {
    if (!names.empty() && names != controller) continue;
    for (std::filesystem::path group = path;; group = group.parent_path()) {
      const std::string file = fmt::format("/sys/fs/cgroup/{}{}/{}", names, group.string(),
                                           names.empty() ? inVersion2 : inVersion1);
      limit = lowerLimit(
          limit, numberAfter("", readProcFile(pathInProc(process, "root" + file)).value_or("")));
      if (!group.has_relative_path()) break;
    }
  }
  return limit;
}

}  // namespace

backend::ProcessCounts readProcessCounts(TaskId process) {
  const std::string status = readProcFile(pathInProc(process, "status")).value_or("");
  const std::string limits = readProcFile(pathInProc(process, "limits")).value_or("");
  backend::ProcessCounts counts{
      .residentBytes = 1024 * numberAfter("\nVmRSS:", status),
      .fileBytes = 1024 * numberAfter("\nRssFile:", status),
      .containerLimit = cgroupLimit(process, "memory", "memory.limit_in_bytes", "memory.max"),
      .threadLimit = lowerLimit(cgroupLimit(process, "pids", "pids.max", "pids.max"),
                                numberAfter("Max processes", limits)),
      .fileLimit = numberAfter("Max open files", limits)};
  std::error_code error;
  for (std::filesystem::directory_iterator entry(pathInProc(process, "fd"), error), end;
       !error && entry != end; entry.increment(error)) {
    ++counts.openFiles;
  }
  return counts;
}

}  // namespace jdump::readers::live
