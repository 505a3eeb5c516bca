#include "analysis/saturation.h"

#include <algorithm>
#include <unordered_set>

#include "analysis/signatures.h"

namespace jdump::analysis {
namespace {

std::string commonName(std::span<const JavaThread> workers) {
  std::string_view common = workers.front().name();
  for (const JavaThread worker : workers) {
    const std::string& name = worker.name();
    common = {common.begin(),
              std::mismatch(common.begin(), common.end(), name.begin(), name.end()).first};
  }
  const auto isWhole = [&](JavaThread worker) { return worker.name() == common; };
  if (std::ranges::all_of(workers, isWhole)) return std::string(common);
  // Neither half a number nor half a character must remain.
  const std::size_t last = common.find_last_not_of("0123456789");
  common = common.substr(0, last + 1);
  const std::string& sample = workers.front().name();
  while (!common.empty() && (sample[common.size()] & 0xc0) == 0x80)
    common.remove_suffix(1);
  return std::string(common) + "*";
}

bool isSaturated(const ThreadPool& pool) {
  // An executor queues before it grows past its core size, but a ForkJoinPool grows first.
  const bool willGrow = pool.kind == ThreadPool::Kind::ForkJoin && pool.workers.size() < pool.limit;
  return pool.queuedTasks.value_or(0) != 0 && !pool.workers.empty() &&
         pool.busy.size() == pool.workers.size() && !willGrow;
}

Finding describe(const ThreadPool& pool) {
  Finding finding{.kind = Finding::Kind::Saturation};
  bool carries = false;
  for (const JavaThread worker : pool.workers) {
    finding.threads.push_back(worker.mountedThread().value_or(worker));
    carries = carries || worker.mountedThread();
  }
  finding.places = groupByPlace(finding.threads);
  finding.saturation = {&pool, commonName(pool.workers), carries};
  finding.signature = signatureOf(finding);
  return finding;
}

}  // namespace

std::vector<Finding> findSaturation(const Activity& activity, std::span<const Finding> cycles) {
  std::unordered_set<Address> seen;
  for (const Finding& cycle : cycles) {
    for (const FullPool& pool : cycle.pools) {
      seen.insert(pool.object.address());
    }
  }
  std::vector<Finding> findings;
  for (const JavaThread worker : activity.inTask) {
    const ThreadPool* pool = worker.pool();
    if (pool != nullptr && seen.insert(pool->object.address()).second && isSaturated(*pool))
      findings.push_back(describe(*pool));
  }
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return a.saturation->pool->queuedTasks > b.saturation->pool->queuedTasks;
  });
  return findings;
}

}  // namespace jdump::analysis
