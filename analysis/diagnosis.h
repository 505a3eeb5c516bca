#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "analysis/contention.h"
#include "analysis/findings.h"
#include "jdump/dump.h"

namespace jdump::analysis {

/// All that is concluded from a dump. It does not depend on which threads are shown.
struct Diagnosis {
  /// `scanHeap` finds the held java.util.concurrent locks that nobody waits for, too.
  Diagnosis(Dump analysed, bool scanHeap);

  bool has(Finding::Kind kind) const;
  /// Died by a signal that did not come from outside.
  bool hasCrashed() const { return signal && signal->origin != FatalSignal::Origin::External; }
  /// The core is truncated, has no readable JVM, or has a stack that breaks off. Walks them all.
  bool isIncomplete() const;
  /// The threads in findings, and then those behind them.
  std::vector<JavaThread> involvedThreads() const;
  std::span<const JavaObject> synchronizersOf(JavaThread thread) const;

  Dump dump;
  std::optional<JavaRuntime> runtime;
  std::span<const JavaThread> threads;
  std::optional<FatalSignal> signal;
  std::optional<JavaThread> crashedThread;
  std::vector<Finding> findings;
  std::vector<ContendedLock> contendedLocks;
  /// The threads of which it is not known what they wait for, and which may hide a cycle.
  std::size_t unknownWaits = 0;
  Result<std::optional<Safepoint>> safepoint{std::nullopt};
  /// Whether `synchronizersOf` gives all of a thread's, or only those that others wait for.
  bool knowsAllSynchronizers = false;
  std::vector<Problem> problems;

 private:
  void findSynchronizers(bool scanHeap);

  std::unordered_map<JavaThread, std::vector<JavaObject>> synchronizers_;
};

}  // namespace jdump::analysis
