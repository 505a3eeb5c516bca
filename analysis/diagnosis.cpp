#include "analysis/diagnosis.h"

#include <algorithm>
#include <unordered_set>

namespace jdump::analysis {

Diagnosis::Diagnosis(Dump analysed, bool scanHeap)
    : dump(std::move(analysed)), problems(dump.problems().begin(), dump.problems().end()) {
  if (const auto image = dump.image()) signal = image->fatalSignal();
  const auto readable = dump.runtime();
  if (!readable) {
    safepoint = readable.problem();
    return;
  }
  runtime = *readable;
  threads = runtime->threads();
  findings = findWaitCycles(threads);
  contendedLocks = findContendedLocks(threads);
  safepoint = runtime->safepoint();
  findSynchronizers(scanHeap);
  for (const JavaThread thread : threads) {
    if (!thread.blocker()) ++unknownWaits;
    if (hasCrashed() && thread.osThreadId() == signal->osThread) crashedThread = thread;
  }
}

void Diagnosis::findSynchronizers(bool scanHeap) {
  if (scanHeap) {
    const auto owned = runtime->ownedSynchronizers();
    knowsAllSynchronizers = owned.ok();
    if (owned) {
      for (const OwnedSynchronizer& lock : *owned) {
        synchronizers_[lock.owner].push_back(lock.object);
      }
      return;
    }
    Problem& problem = problems.emplace_back(owned.problem());
    problem.message = "the heap could not be searched for locks: " + problem.message;
  }
  for (const ContendedLock& lock : contendedLocks) {
    if (lock.kind == ContendedLock::Kind::Synchronizer && lock.owner)
      synchronizers_[*lock.owner].push_back(lock.object);
  }
}

bool Diagnosis::has(Finding::Kind kind) const {
  return std::any_of(findings.begin(), findings.end(),
                     [&](const Finding& f) { return f.kind == kind; });
}

bool Diagnosis::isIncomplete() const {
  const auto image = dump.image();
  return !runtime || (image && image->missingBytes() != 0) ||
         std::any_of(threads.begin(), threads.end(),
                     [](JavaThread thread) { return thread.stack().end != StackEnd::Complete; });
}

std::vector<JavaThread> Diagnosis::involvedThreads() const {
  std::vector<JavaThread> involved;
  std::unordered_set<JavaThread> seen;
  for (const auto list : {&Finding::threads, &Finding::blocked}) {
    for (const Finding& finding : findings) {
      for (const JavaThread thread : finding.*list) {
        if (seen.insert(thread).second) involved.push_back(thread);
      }
    }
  }
  return involved;
}

std::span<const JavaObject> Diagnosis::synchronizersOf(JavaThread thread) const {
  const auto found = synchronizers_.find(thread);
  return found != synchronizers_.end() ? std::span(found->second) : std::span<const JavaObject>();
}

}  // namespace jdump::analysis
