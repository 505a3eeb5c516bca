#pragma once

#include <unordered_map>

#include "analysis/causes/database.h"
#include "analysis/crash/running_tests.h"
#include "analysis/lead.h"
#include "analysis/verdict.h"

namespace jdump::analysis {

/// The java.util.concurrent locks that threads hold.
struct HeldSynchronizers {
  std::span<const JavaObject> of(JavaThread thread) const;

  std::unordered_map<JavaThread, std::vector<JavaObject>> byOwner;
  /// If false, it has only those that other threads wait for.
  bool isComplete = false;
};

/// All that is concluded from a dump. It does not depend on which threads are shown.
struct Diagnosis : Observations {
  bool isIncomplete() const { return !blindSpots.empty(); }
  /// Whether something asked for a trace of the heap, and had to do without.
  bool lackedHeap() const { return heap.hasFailed() || memory.whyNotTraced; }
  /// The findings but for a crash and an exception, which have places of their own in a report.
  std::span<const Finding> listedFindings() const;
  /// Null unless the VM wrote the dump because of an exception.
  const Event* exception() const;
  /// The threads that cause the listed findings, and then the threads that are stuck behind them.
  std::vector<JavaThread> involvedThreads() const;
  /// Null unless the process crashed, and a verdict was asked for.
  const Finding* crashFinding() const;
  /// Leaves out the thread that crashed. Unwinds the newest frames of every thread.
  std::vector<JavaThread> blockedInSignalHandlers() const;
  /// Whether it takes native frames to understand the thread.
  bool needsNativeFrames(JavaThread thread) const;

  AnalysisOptions options;
  /// The worst kind first.
  std::vector<Finding> findings = {};
  /// Set if there is no crash and no listed finding, unless all is idle.
  std::optional<Lead> lead = {};
  std::optional<DatabaseWait> database = {};
  RunningTests tests = {};
  HeldSynchronizers synchronizers = {};
  std::vector<BlindSpot> blindSpots = {};
  std::vector<Problem> problems = {};
  /// It points into `findings`, so a Diagnosis may be moved, but not copied.
  Verdict verdict = {};
};

Diagnosis diagnose(const Dump& dump, const AnalysisOptions& options = {});
/// Sets the verdict, and all else that follows from the findings.
void concludeFromFindings(Diagnosis& found);

}  // namespace jdump::analysis
