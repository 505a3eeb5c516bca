#include "util/free_memory.h"

#include <algorithm>
#include <fstream>
#include <optional>
#include <string>

namespace jdump::util {
namespace {

/// The number that follows the word `label`, or with no label the one that begins the file.
std::optional<std::uint64_t> numberIn(const std::string& path, const std::string& label = "") {
  std::ifstream file(path);
  for (std::string word; word != label && file >> word;) {
  }
  std::uint64_t number = 0;
  return file >> number ? std::optional(number) : std::nullopt;
}

struct CgroupFiles {
  std::string folder;
  const char* limit;
  const char* usage;
  /// In memory.stat: the cached files, which the usage includes and which Linux can drop.
  const char* cache;
};

}  // namespace

std::uint64_t freeMemory() {
  const auto kibibytes = numberIn("/proc/meminfo", "MemAvailable:");
  std::uint64_t least = kibibytes ? *kibibytes * 1024 : UINT64_MAX;
  for (const CgroupFiles& files :
       {CgroupFiles{"/sys/fs/cgroup/", "memory.max", "memory.current", "inactive_file"},
        CgroupFiles{"/sys/fs/cgroup/memory/", "memory.limit_in_bytes", "memory.usage_in_bytes",
                    "total_inactive_file"}}) {
    const auto limit = numberIn(files.folder + files.limit);
    if (!limit) continue;
    const std::uint64_t room =
        *limit + numberIn(files.folder + "memory.stat", files.cache).value_or(0);
    least =
        std::min(least, room - std::min(room, numberIn(files.folder + files.usage).value_or(0)));
  }
  return least;
}

}  // namespace jdump::util
