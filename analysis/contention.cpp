#include "analysis/contention.h"

#include <algorithm>
#include <map>

namespace jdump::analysis {

std::vector<ContendedLock> findContendedLocks(std::span<const JavaThread> threads) {
  std::vector<ContendedLock> locks;
  std::map<std::pair<Address, Blocker::Kind>, std::size_t> indexes;
  for (const JavaThread thread : threads) {
    const auto blocker = thread.blocker().valueOr(std::nullopt);
    if (!blocker || blocker->kind == Blocker::Kind::MonitorWait) continue;
    // A blocker with no owner is a queue, a latch or a condition, where waiting is normal.
    if (blocker->kind == Blocker::Kind::Park && !blocker->owner && !blocker->endedOwner) continue;
    const auto [entry, isNew] =
        indexes.try_emplace({blocker->object.address(), blocker->kind}, locks.size());
    if (isNew) locks.push_back({*blocker, {}});
    locks[entry->second].waiters.push_back(thread);
  }
  std::stable_sort(locks.begin(), locks.end(), [](const auto& a, const auto& b) {
    return a.waiters.size() > b.waiters.size();
  });
  return locks;
}

}  // namespace jdump::analysis
