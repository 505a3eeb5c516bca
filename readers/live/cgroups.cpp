#include "readers/live/cgroups.h"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace jdump::readers::live {
namespace {

// A group is held to the limits of all above it. A container sees its own group as the root, while
// the host sees the whole path.
std::optional<std::pair<std::string, std::uint64_t>> tightestGroup(TaskId process,
                                                                   const std::string& controller,
                                                                   const char* inVersion1,
                                                                   const char* inVersion2) {
  std::optional<std::pair<std::string, std::uint64_t>> tightest;
  std::ifstream groups(pathInProc(process, "cgroup"));
  for (std::string id, names, path; std::getline(groups, id, ':') &&
                                    std::getline(groups, names, ':') &&
                                    std::getline(groups, path);) {
    if (!names.empty() && names != controller) continue;
    for (std::filesystem::path group = path;; group = group.parent_path()) {
      const std::string folder =
          pathInProc(process, fmt::format("root/sys/fs/cgroup/{}{}/", names, group.string()));
      const std::uint64_t limit = numberAfter(
          "", readProcFile(folder + (names.empty() ? inVersion2 : inVersion1)).value_or(""));
      if (limit != 0 && (!tightest || limit < tightest->second)) tightest = {folder, limit};
      if (!group.has_relative_path()) break;
    }
  }
  return tightest;
}

}  // namespace

std::optional<MemoryGroup> MemoryGroup::of(TaskId process) {
  const auto group = tightestGroup(process, "memory", "memory.limit_in_bytes", "memory.max");
  return group ? std::optional(MemoryGroup{group->first, group->second}) : std::nullopt;
}

// The first two names are those of version 2, and the others those of version 1.
std::uint64_t MemoryGroup::firmBytes() const {
  const std::string counts = '\n' + readProcFile(folder + "memory.stat").value_or("");
  return std::max(numberAfter("\nanon ", counts) + numberAfter("\nshmem ", counts),
                  numberAfter("\ntotal_rss ", counts) + numberAfter("\ntotal_shmem ", counts));
}

std::optional<std::uint64_t> groupThreadLimitOf(TaskId process) {
  const auto group = tightestGroup(process, "pids", "pids.max", "pids.max");
  return group ? std::optional(group->second) : std::nullopt;
}

std::uint64_t freeMemory() {
  const std::uint64_t ofMachine =
      1024 * numberAfter("MemAvailable:", readProcFile("/proc/meminfo").value_or(""));
  const auto group = MemoryGroup::of(getpid());
  return std::min(ofMachine != 0 ? ofMachine : UINT64_MAX,
                  group ? group->limit - std::min(group->limit, group->firmBytes()) : UINT64_MAX);
}

}  // namespace jdump::readers::live
