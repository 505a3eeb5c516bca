// A pool whose workers are all busy while tasks queue.
#include <algorithm>
#include <unordered_set>

#include "analysis/findings/finding_kinds.h"
#include "analysis/signature_names.h"

namespace jdump::analysis {
namespace {

/// What the names have in common, such as "exec-*".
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

Sentence evidenceFor(const ThreadPool& pool) {
  const std::string limit = std::to_string(pool.limit);
  if (!pool.queue) return {"The pool is ", pool.object, ", with a parallelism of ", limit, "."};
  Sentence sentence{"The pool is ", pool.object};
  if (pool.limit < INT32_MAX) {
    sentence.insert(sentence.end(), {", of at most ", Count{pool.limit, "worker"}});
  } else {
    sentence.emplace_back(", of any size");
  }
  sentence.insert(sentence.end(),
                  {pool.isShutDown ? ", and shut down" : "", "; its queue is ", *pool.queue, "."});
  return sentence;
}

DataRecord poolData(const ThreadPool& pool, const std::string& name, bool carriesVirtualThreads) {
  const std::string kind = pool.kind == ThreadPool::Kind::Executor ? "executor" : "fork_join";
  DataRecord record{{"kind", carriesVirtualThreads ? std::string("carriers") : kind},
                    {"name", name}};
  std::ranges::move(dataOf(pool.object), std::back_inserter(record));
  record.insert(record.end(),
                {{"size", pool.workers.size()},
                 {"limit", pool.limit},
                 pool.queue ? DataField{"queue", dataOf(*pool.queue)} : DataField{"queue", {}},
                 {"queued", *pool.queuedTasks},
                 {"shut_down", pool.isShutDown}});
  return record;
}

Finding describeSaturated(const ThreadPool& pool) {
  std::vector<JavaThread> occupants;
  bool carries = false;
  for (const JavaThread worker : pool.workers) {
    occupants.push_back(worker.mountedThread().value_or(worker));
    carries = carries || worker.mountedThread();
  }
  const std::string name = commonName(pool.workers);
  Explanation explanation{.summary = {carries ? "every carrier of \"" : "every worker of \"", name,
                                      "\" is busy, ", std::to_string(pool.workers.size()),
                                      " in all, and ", Count{*pool.queuedTasks, "task"},
                                      pool.queuedTasks == 1U ? " is queued" : " are queued"},
                          .evidence = evidenceFor(pool),
                          .data = {"pool", poolData(pool, name, carries)},
                          .places = groupByPlace(occupants)};
  // The signature has only the commonest place, since a stray worker soon moves on.
  std::string commonest = stableName(explanation.places.front().place);
  return {.threads = std::move(occupants),
          .signatureNames = {std::move(commonest)},
          .form = std::move(explanation)};
}

/// Leaves out the pools that a cycle explains. The pool with the longest queue is first.
std::vector<Finding> findSaturation(const Observations& observed, std::span<const Finding> worse) {
  std::unordered_set<Address> seen;
  for (const Finding& finding : worse) {
    for (const FullPool& pool : finding.pools()) {
      seen.insert(pool.object.address());
    }
  }
  std::vector<const ThreadPool*> saturated;
  for (const JavaThread worker : observed.activity.inTask) {
    const ThreadPool* pool = worker.pool();
    if (pool != nullptr && seen.insert(pool->object.address()).second && isSaturated(*pool))
      saturated.push_back(pool);
  }
  std::stable_sort(
      saturated.begin(), saturated.end(),
      [](const ThreadPool* a, const ThreadPool* b) { return a->queuedTasks > b->queuedTasks; });
  std::vector<Finding> findings;
  findings.reserve(saturated.size());
  for (const ThreadPool* pool : saturated) {
    findings.push_back(describeSaturated(*pool));
  }
  return findings;
}

}  // namespace

FindingKind saturationKind() {
  return {.name = "saturation",
          .title = "SATURATION",
          .needs = FindingKind::Needs::AllStacks,
          .blocked = FindingKind::Blocked::ByWaitGraph,
          .find = findSaturation};
}

}  // namespace jdump::analysis
