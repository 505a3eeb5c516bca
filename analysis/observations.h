#pragma once

#include <optional>
#include <span>
#include <vector>

#include "analysis/crash/crash_signature.h"
#include "analysis/memory/heap_questions.h"
#include "analysis/memory/memory_check.h"
#include "analysis/threads/contention.h"
#include "analysis/threads/wait_graph.h"
#include "jdump/analysis_options.h"

namespace jdump::analysis {

/// The site and the signature of Dump::crash().
struct LocatedCrash {
  CrashSite site;
  Signature signature;
};

/// What is seen in a dump, before anything is concluded. Each kind of finding is given this.
struct Observations {
  /// Whether the process was dying, other than of a signal from outside.
  bool hasCrashed() const { return dump.crash() && dump.crash()->cause != Crash::Cause::External; }
  bool isExiting() const { return dump.image() && dump.image()->exitStatus(); }
  std::optional<JavaThread> crashedThread() const {
    return hasCrashed() ? dump.crash()->thread : std::nullopt;
  }
  /// The threads for which the VM is waiting, to begin an operation at a safepoint.
  std::span<const JavaThread> lateForSafepoint() const;
  /// Whether a capture shows that other threads have long been stopped for those.
  bool isStuckAtSafepoint() const;
  /// The Java threads, and then the native ones.
  std::span<const JavaThread> allThreads() const { return graph.threads(); }

  Dump dump;
  std::optional<JavaRuntime> runtime;
  /// The Java threads.
  std::span<const JavaThread> threads;
  WaitGraph graph;
  std::vector<ContendedLock> contendedLocks;
  /// Mutable because it caches answers and records failed queries.
  mutable HeapQuestions heap;

  // The rest is empty without AnalysisOptions::verdict.
  std::optional<LocatedCrash> crash = {};
  Result<std::optional<Safepoint>> safepoint{std::nullopt};
  Activity activity = {};
  Health health = {};
  MemoryCheck memory = {};
  /// Null if the program has none, or they could not be read.
  const Tasks* tasks = nullptr;
  bool showsSecrets = false;
};

Observations observe(const Dump& dump, const AnalysisOptions& options);

}  // namespace jdump::analysis
