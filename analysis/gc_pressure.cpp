#include "analysis/gc_pressure.h"

#include <algorithm>

#include "analysis/signatures.h"

namespace jdump::analysis {
namespace {

using std::chrono::nanoseconds;
using Collections = std::vector<CollectionCount>;

constexpr double kNearlyFull = 0.9;
constexpr double kMostOfTheTime = 0.5;
/// Fewer may be a VM's first steps, or one call of System.gc().
constexpr std::uint64_t kFewestCollections = 3;

bool isNearlyFull(const std::optional<HeapUse>& use) {
  return use && use->maxBytes != 0 &&
         static_cast<double>(use->usedBytes) >= kNearlyFull * static_cast<double>(use->maxBytes);
}

double shareOf(nanoseconds part, nanoseconds whole) {
  return whole.count() > 0 ? std::min(1.0, std::chrono::duration<double>(part) / whole) : 0;
}

/// A full collection's usual length against the time since the last, if one is under way. A VM that
/// was well for days has no other trace of the last minutes.
double recentShare(const Collections& collections) {
  for (const CollectionCount& each : collections) {
    if (!each.isFull || !each.currentStart || !each.lastEnd || each.count < kFewestCollections)
      continue;
    const nanoseconds usual = each.time / each.count;
    return shareOf(usual, usual + (*each.currentStart - *each.lastEnd));
  }
  return 0;
}

// The VM must still be at it. Without a clock, the latest collection is the last that is known of
// the VM, which may have rested ever since unless a thread is running.
double lifetimeShare(const Health& health, bool isRunning) {
  constexpr std::chrono::seconds kLongestRest{1};
  nanoseconds collecting{};
  nanoseconds latest{};
  std::uint64_t count = 0;
  bool isCollecting = false;
  for (const CollectionCount& each : *health.collections) {
    collecting += each.time;
    count += each.count;
    latest = std::max({latest, each.lastEnd.value_or(latest), each.currentStart.value_or(latest)});
    isCollecting = isCollecting || each.currentStart;
  }
  const nanoseconds now = std::max(latest, health.uptime.value_or(latest));
  const bool goesOn = isCollecting || (health.uptime ? now - latest <= kLongestRest : isRunning);
  return count >= kFewestCollections && goesOn ? shareOf(collecting, now) : 0;
}

bool hasRunningThread(const Activity& activity) {
  return std::ranges::any_of(activity.busy, [](const ThreadsAtPlace& group) {
    return std::ranges::any_of(group.shares, [](const ThreadsAtPlace::Share& share) {
      return share.doing.kind == Doing::Kind::Running;
    });
  });
}

}  // namespace

std::optional<Finding> findGcPressure(const Health& health, const Activity& activity) {
  const bool isHeapFull = isNearlyFull(health.heap);
  if (!health.collections || !(isHeapFull || isNearlyFull(health.oldGeneration)))
    return std::nullopt;
  const double lifetime = lifetimeShare(health, hasRunningThread(activity));
  const bool isRecent = lifetime <= kMostOfTheTime;
  const double share = isRecent ? recentShare(*health.collections) : lifetime;
  if (share <= kMostOfTheTime) return std::nullopt;
  Finding finding{.kind = Finding::Kind::GcPressure};
  finding.gcPressure = {share, isRecent, isHeapFull ? *health.heap : *health.oldGeneration,
                        !isHeapFull};
  finding.signature = signatureOf(finding);
  return finding;
}

}  // namespace jdump::analysis
