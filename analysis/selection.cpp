#include "analysis/selection.h"

#include <algorithm>
#include <tuple>

namespace jdump::analysis {

std::vector<JavaThread> selectThreads(const Diagnosis& diagnosis, View view,
                                      const ThreadFilter& filter) {
  std::vector<JavaThread> threads;
  if (view == View::Threads) threads.assign(diagnosis.threads.begin(), diagnosis.threads.end());
  if (view == View::Deadlocks) threads = diagnosis.involvedThreads();
  std::erase_if(threads, [&](JavaThread thread) { return !filter.matches(thread); });
  return threads;
}

std::vector<ThreadGroup> groupForReading(const Diagnosis& diagnosis,
                                         std::vector<JavaThread> threads, StackDetail detail) {
  struct Rank {
    std::size_t order = SIZE_MAX;
    bool standsAlone = false;
  };
  std::unordered_map<JavaThread, Rank> ranks;
  const auto promote = [&](std::span<const JavaThread> some, bool standsAlone) {
    for (const JavaThread thread : some) {
      ranks.try_emplace(thread, Rank{ranks.size(), standsAlone});
    }
  };
  if (diagnosis.crashedThread) promote({&*diagnosis.crashedThread, 1}, true);
  for (const Finding& finding : leading(diagnosis.findings, kMostFindings)) {
    promote(finding.threads, finding.pools.empty() && finding.threads.size() <= kMostInFinding);
    for (const FullPool& pool : finding.pools) {
      promote(pool.waiters, false);
    }
  }
  if (diagnosis.safepoint && *diagnosis.safepoint)
    promote((*diagnosis.safepoint)->notStopped, false);
  promote(diagnosis.involvedThreads(), false);
  for (const ContendedLock& lock : leading(diagnosis.contendedLocks, kMostLocks)) {
    if (lock.owner) promote({&*lock.owner, 1}, true);
    promote(lock.readers, false);
    promote(lock.waiters, false);
  }

  const auto rankOf = [&](JavaThread thread) {
    const auto found = ranks.find(thread);
    return found != ranks.end() ? found->second : Rank();
  };
  std::stable_sort(threads.begin(), threads.end(),
                   [&](JavaThread a, JavaThread b) { return rankOf(a).order < rankOf(b).order; });
  auto groups = foldThreads(threads, detail, [&](JavaThread thread) {
    return detail == StackDetail::Locals || rankOf(thread).standsAlone ||
           !diagnosis.synchronizersOf(thread).empty();
  });
  const auto place = [&](const ThreadGroup& group) {
    const std::size_t order = rankOf(group.threads.front()).order;
    const bool isBare = group.stack.frames.empty() && group.stack.problems.empty();
    return std::tuple(order, isBare, SIZE_MAX - group.threads.size());
  };
  std::stable_sort(groups.begin(), groups.end(),
                   [&](const auto& a, const auto& b) { return place(a) < place(b); });
  return groups;
}

}  // namespace jdump::analysis
