#pragma once

#include "readers/live/live_process.h"
#include "readers/live/whole_core_cost.h"
#include "watch/evidence_folder.h"
#include "watch/jvm_logs.h"

namespace jdump::watch {

/// The other signals that end a process tell nothing about it.
bool isCrashSignal(int signal);

/// Captures one JVM, and judges what that shows. Its functions take time, so they are called on a
/// thread of their own, one after another. They may throw.
class Examiner {
 public:
  Examiner(const LiveJvm& jvm, const WatchOptions& options, EvidenceFolder& evidence)
      : jvm_(jvm), options_(options), evidence_(evidence), logs_(jvm) {}

  struct Occasion {
    bool isTimeout = false;
    /// A build tool that waits for its tests is not stuck.
    bool hasChildJvm = false;
  };

  /// Takes a capture. If it may show a hang, the next call compares another with it.
  void look(Occasion occasion);
  bool needsSecondLook() const { return first_.has_value(); }
  /// Whether it has found a hang that --fail-on names.
  bool hasFoundFailingHang() const { return hasFoundFailingHang_; }
  /// Whether --fail-on names a kind of finding that only time can tell from slow work.
  bool seeksPassingKinds() const;

  /// The limit of memory as the VM knows it; none if it is the machine's.
  std::optional<std::uint64_t> readMemoryLimit() const;
  void accountForMemory();

  void examineEnd(const readers::live::Ending& ending);
  /// For a JVM that could not be held. `waitStatus` is none if it is not known.
  void examineRemains(std::optional<int> waitStatus);
  /// For one that cannot be captured.
  void askForThreadDump();

 private:
  struct Capture {
    std::string core;
    std::shared_ptr<analysis::Diagnosis> diagnosis;
  };

  Capture capture(const readers::live::LiveProcess& process, HeapTracing heap,
                  readers::live::Urgency urgency) const;
  std::set<analysis::Symptom> symptomsThatCount(const analysis::Comparison& comparison,
                                                Occasion occasion) const;
  void judge(const Capture& first, Capture second, Occasion occasion);
  bool keepLog(bool countsInAnyCase, bool needsCrash);
  analysis::Incident incidentOf(const analysis::Symptom& symptom) const;

  LiveJvm jvm_;
  const WatchOptions& options_;
  EvidenceFolder& evidence_;
  JvmLogs logs_;
  std::optional<Capture> first_;
  std::set<analysis::Symptom> reported_;
  /// One that showed nothing wrong, for the case that the JVM is killed after all.
  std::optional<Record> account_;
  bool isAccountDue_ = false;
  bool hasFoundFailingHang_ = false;
};

}  // namespace jdump::watch
