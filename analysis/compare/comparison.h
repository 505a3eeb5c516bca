#pragma once

#include "analysis/compare/growth.h"
#include "analysis/compare/progress.h"
#include "analysis/triage/incidents.h"

namespace jdump::analysis {

/// What became of the findings of one signature.
struct FindingHistory {
  /// Whether it is more than a passing state, so that it heads the report and trips --fail-on.
  bool isProven() const;

  /// As the last dump that has it shows it.
  const Finding* finding;
  /// The indexes of the dumps that have it.
  std::vector<std::size_t> dumps = {};
  Course course = Course::Unknown;
};

/// Threads that have one reason for their progress, and are at one place.
struct ProgressGroup {
  ThreadHistory::Reason reason;
  ThreadsAtPlace place;
  /// These two are sums over those threads of which they are known.
  std::optional<std::chrono::microseconds> cpuTime = {};
  std::uint64_t finishedTasks = 0;
  /// The stack of its first thread.
  JavaStack example = {};
  /// For stuck threads that all wait for one other: what that one is doing.
  std::optional<ThreadsAtPlace> awaited = {};
};

Symptom stuckSymptomOf(const ThreadsAtPlace& stuck);

/// What several dumps of one process show together.
struct Comparison {
  /// Throws std::runtime_error, with the reason, unless there are several, all of one JVM.
  Comparison(std::span<const NamedDump> dumps, HeapTracing tracing);
  Comparison(std::vector<Moment> diagnosed, HeapTracing tracing);

  const Diagnosis& last() const { return *moments.back().diagnosis; }
  std::size_t count(Progress progress) const;
  /// The largest group first; of moving threads, that with the most CPU time.
  std::vector<ProgressGroup> groupsOf(Progress progress) const;
  /// Those of the proven findings and the stuck threads, and any dump's crash or exception.
  std::set<Symptom> provenSymptoms() const;
  /// What the oldest incomplete dump may hide; null if all are complete.
  const BlindSpot* firstBlindSpot() const;
  /// One that is in every dump, and of which they cannot show whether it ever passed; else null.
  const Finding* undecidedFinding() const;
  bool isIncomplete() const;

  /// The oldest first.
  std::vector<Moment> moments;
  std::optional<std::chrono::nanoseconds> elapsed;
  std::vector<ThreadHistory> threads;
  /// What only the dumps together show. They are among the `findings`.
  std::vector<Finding> spins;
  std::vector<FindingHistory> findings;
  std::vector<Growth> growth;
  /// What the dumps lack, for a comparison or for their own reports.
  std::vector<Problem> problems;
  Verdict verdict;
  /// The stuck threads that say most.
  std::optional<ProgressGroup> worstStuck;
  /// The threads that have kept the VM from a safepoint in every dump, while it holds all others.
  std::optional<ThreadsAtPlace> awaitedBySafepoint;

 private:
  std::optional<ProgressGroup> findWorstStuck() const;
  std::optional<ThreadsAtPlace> findAwaitedBySafepoint() const;
  Verdict decide() const;
};

}  // namespace jdump::analysis
