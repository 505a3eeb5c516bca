// Which of the system's limits a VM met when it could get no native memory.
#include <algorithm>

#include "analysis/crash/crash_scene.h"
#include "util/unreachable.h"

namespace jdump::analysis {
namespace {

using LimitKind = SystemLimit::Kind;

bool isMet(const SystemLimit& limit, const Crash& crash) {
  constexpr std::uint64_t kSlack = 64 << 20;
  const std::uint64_t left = limit.limit - std::min(limit.limit, limit.used);
  const std::uint64_t wanted = crash.wantedBytes.value_or(0);
  const bool isForThread = crash.wantedFor.value_or("").starts_with("a thread");
  switch (limit.kind) {
    case LimitKind::Mappings: return left < 100;
    case LimitKind::Threads: return isForThread && left <= limit.limit / 10;
    // Only where Linux is strict about it does the sum stay within the limit.
    case LimitKind::Overcommit: return limit.used <= limit.limit && left < wanted + kSlack;
    case LimitKind::Container: return left < limit.limit / 50 && !isForThread;
    case LimitKind::Addresses:
    case LimitKind::Data:
    case LimitKind::PagingFile: return left < wanted + 2 * kSlack;
    case LimitKind::Machine: return left < wanted + std::max(2 * kSlack, limit.limit / 50);
  }
  util::unreachable();
}

CrashReason describeLimit(const SystemLimit& limit) {
  const Size all{limit.limit};
  const Size left{limit.limit - std::min(limit.limit, limit.used)};
  const auto reason = [](Sentence gist, std::string next) {
    return CrashReason{std::move(gist), {}, {std::move(next)}};
  };
  switch (limit.kind) {
    case LimitKind::Mappings:
      return reason(
          {"the process has all of the ", Count{limit.limit, "mapping"}, " that it may have"},
          "Look for files that are mapped, or threads that are started, without end. Or raise "
          "vm.max_map_count.");
    case LimitKind::Threads:
      return reason({"there is a limit of ", Count{limit.limit, "thread"}},
                    "Start fewer threads, or raise ulimit -u or the container's limit of pids.");
    case LimitKind::Addresses:
      return reason({"ulimit -v allows ", all, " of addresses, and ", left, " was left"},
                    "Remove that limit: a JVM reserves far more addresses than it uses memory.");
    case LimitKind::Data:
      return reason({"ulimit -d allows ", all, " of data, and ", left, " was left"},
                    "Raise that limit, or lower -Xmx to fit within it.");
    case LimitKind::Container:
      // Its count includes cached files.
      return {{"the container likely had no room in its ", all},
              {},
              {"Lower -Xmx, or raise the container's limit."}};
    case LimitKind::PagingFile:
      return reason({"Windows had ", left, " left of the ", all, " of its memory and paging file"},
                    "Enlarge the paging file, end other programs, or lower -Xmx.");
    case LimitKind::Machine:
      return reason({"the machine had ", left, " left of its ", all, " of memory and swap"},
                    "Lower -Xms and -Xmx, end other programs, or add memory or swap.");
    case LimitKind::Overcommit:
      return {{"Linux had promised all but ", left, " of the ", all, " that it may"},
              {{{"vm.overcommit_memory is 2, so memory that is reserved counts though it is not "
                 "used"}}},
              {"Raise vm.overcommit_ratio, add swap, or lower -Xmx."}};
  }
  util::unreachable();
}

/// These limits count all of each thread's stack, however little of it is used.
void blameManyThreads(const CrashScene& scene, LimitKind kind, CrashReason& reason) {
  constexpr std::size_t kMany = 500;
  const std::size_t threads = scene.observed.threads.size();
  const bool countsStacks =
      kind == LimitKind::Addresses || kind == LimitKind::Data || kind == LimitKind::Overcommit;
  if (!countsStacks || threads < kMany) return;
  reason.causes.push_back(
      {{"the stacks of its ", Count{threads, "thread"}, " count against that limit in full"},
       true});
  reason.next = {"Find where so many threads are started, and stop or reuse them. Or lower -Xss."};
}

}  // namespace

CrashReason explainLimit(const CrashScene& scene) {
  const std::vector<SystemLimit>& limits = scene.evidence.limits;
  for (const SystemLimit& limit : limits) {
    if (!isMet(limit, scene.crash)) continue;
    CrashReason reason = describeLimit(limit);
    blameManyThreads(scene, limit.kind, reason);
    return reason;
  }
  const auto machine = std::ranges::find(limits, LimitKind::Machine, &SystemLimit::kind);
  if (machine == limits.end()) return {};
  return {
      {},
      {{{"it met a limit that the log does not show, since the machine had ",
         Size{machine->limit - machine->used}, " left"}}},
      {scene.crash.wantedFor.value_or("").starts_with("a thread")
           ? "Check the limits on all threads of this user and of its container: ulimit -u and "
             "pids.max."
           : "Check ulimit -d and -v, vm.max_map_count and vm.overcommit_memory, or lower -Xmx."}};
}

}  // namespace jdump::analysis
