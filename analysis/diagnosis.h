#pragma once

#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "analysis/blind_spots.h"
#include "analysis/crash/crash_signature.h"
#include "analysis/findings/finding.h"
#include "analysis/lead.h"
#include "analysis/memory/memory_check.h"
#include "analysis/signature_names.h"
#include "analysis/threads/contention.h"
#include "analysis/verdict.h"
#include "jdump/dump.h"

namespace jdump::analysis {

/// All that is concluded from a dump. It does not depend on which threads are shown.
struct Diagnosis {
  struct Effort {
    /// Finds the held java.util.concurrent locks that nobody waits for, too.
    bool scansHeap = false;
    /// If false, only threads, locks and cycles are found, which needs no walk of every stack.
    bool findsAll = true;
    HeapTracing tracing = HeapTracing::Auto;
    bool readsSecrets = false;
  };

  Diagnosis(Dump analysed, Effort effort);

  /// Whether the process was dying, other than of a signal from outside.
  bool hasCrashed() const { return crash && crash->cause != Crash::Cause::External; }
  bool isIncomplete() const { return !blindSpots.empty(); }
  /// The threads that cause the findings, and then the threads that are stuck behind them.
  std::vector<JavaThread> involvedThreads() const;
  std::span<const JavaObject> synchronizersOf(JavaThread thread) const;
  /// Leaves out the thread that crashed. Unwinds the newest frames of every thread.
  std::vector<JavaThread> blockedInSignalHandlers() const;
  /// Whether it takes native frames to understand the thread.
  bool needsNativeFrames(JavaThread thread) const;

  Dump dump;
  Verdict verdict;
  std::optional<JavaRuntime> runtime;
  std::span<const JavaThread> threads;
  /// The Java threads, and then the native ones.
  std::vector<JavaThread> allThreads;
  std::optional<Crash> crash;
  /// These two are set if there is a crash, and the effort is `findsAll`.
  std::optional<CrashSite> crashSite;
  std::optional<Signature> crashSignature;
  /// None for a signal from outside.
  std::optional<JavaThread> crashedThread;
  /// These two are for a dump that the VM wrote because of an exception.
  std::optional<JavaLocation> exceptionPlace;
  std::optional<std::string> exceptionSignature;
  /// The tests that were running, if there is a crash or a finding.
  std::vector<std::string> tests;
  /// The test that is to blame, if that can be told.
  std::optional<std::string> test;
  Activity activity;
  Health health;
  MemoryCheck memory;
  /// The worst kind first.
  std::vector<Finding> findings;
  /// Set if there is no crash and no finding, unless all is idle.
  std::optional<Lead> lead;
  std::vector<ContendedLock> contendedLocks;
  std::vector<BlindSpot> blindSpots;
  Result<std::optional<Safepoint>> safepoint{std::nullopt};
  /// Whether `synchronizersOf` gives all of a thread's, or only those that others wait for.
  bool knowsAllSynchronizers = false;
  bool showsSecrets = false;
  /// A finding asked for a trace of the heap, and had to do without.
  bool lackedHeap = false;
  /// The dump's own, and those of the blind spots.
  std::vector<Problem> problems;

 private:
  void findSynchronizers(bool scanHeap);
  void findTests();
  void findSecrets();
  void noteException();
  void noteBlindSpots();
  void noteUnknownHolders();

  std::unordered_map<JavaThread, std::vector<JavaObject>> synchronizers_;
};

}  // namespace jdump::analysis
