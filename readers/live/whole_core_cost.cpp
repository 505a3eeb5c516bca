#include "readers/live/whole_core_cost.h"

#include <fmt/format.h>
#include <linux/magic.h>
#include <sys/vfs.h>

#include <algorithm>

#include "readers/live/cgroups.h"
#include "util/unnamed_file.h"

namespace jdump::readers::live {

std::optional<Problem> whyWholeCoreIsTooCostly(TaskId process, int temporary, Urgency urgency) {
  // docs/performance.md has the rates that were measured.
  constexpr std::uint64_t kCopiedInASecond = 768 << 20;
  // The core has the files of the JDK too, of which little is resident.
  constexpr std::uint64_t kUsualFiles = 256 << 20;
  const std::uint64_t used = memoryInUse(process);
  const auto leftOut = [&](const std::string& cause) {
    return Problem{ProblemKind::Limit, "the capture left out the heap, since " + cause,
                   fmt::format("to allow that: jdump-analyze --pid {} --heap always", process)};
  };
  if (urgency == Urgency::Usual && used > kCopiedInASecond)
    return leftOut(
        fmt::format("copying the JVM's {} MiB could stop it for more than a second", used >> 20));
  // The trace, and a file in memory, count against the limit of a container, which the JVM may
  // share.
  const std::uint64_t spare = freeMemory();
  if (urgency == Urgency::Usual && spare < used)
    return leftOut(
        fmt::format("tracing it could use up the {} MiB of memory that are free", spare >> 20));
  struct statfs disk {};
  if (fstatfs(temporary, &disk) != 0) return std::nullopt;
  const std::uint64_t onDisk =
      disk.f_blocks != 0 ? disk.f_bavail * static_cast<std::uint64_t>(disk.f_bsize) : UINT64_MAX;
  const std::uint64_t room =
      disk.f_type == TMPFS_MAGIC ? std::min(onDisk, spare - std::min(spare, used)) : onDisk;
  if (room >= used + kUsualFiles) return std::nullopt;
  return Problem{
      ProblemKind::Limit,
      fmt::format("the capture left out the heap, since {} lacks room for about {} MiB",
                  util::temporaryFolder().string(), (used + kUsualFiles) >> 20),
      fmt::format("with a folder that has room: TMPDIR=FOLDER jdump-analyze --pid {}", process)};
}

}  // namespace jdump::readers::live
