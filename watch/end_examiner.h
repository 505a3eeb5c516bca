#pragma once

#include "readers/live/exit_tracer.h"
#include "watch/evidence_folder.h"
#include "watch/jvm_logs.h"

namespace jdump::watch {

/// The other signals that end a process tell nothing about it.
bool isCrashSignal(int signal);

/// Takes the evidence of a JVM that is ending, or may soon be killed. Its functions may throw.
class EndExaminer {
 public:
  EndExaminer(const LiveJvm& jvm, const WatchOptions& options, EvidenceFolder& evidence)
      : jvm_(jvm), options_(options), evidence_(evidence), logs_(jvm) {}

  /// The limit of memory as the VM knows it; none if it is the machine's.
  std::optional<std::uint64_t> readMemoryLimit() const;
  void accountForMemory();

  /// Any thread may ask this.
  bool hasErrorLog() const;
  void examineEnd(const readers::live::Ending& ending);
  /// For a JVM that could not be held. `waitStatus` is none if it is not known.
  void examineRemains(std::optional<int> waitStatus);
  /// For one that cannot be captured at the timeout.
  void askForThreadDump();

 private:
  bool keepLog(bool countsInAnyCase, bool needsCrash);
  analysis::Incident incidentOf(const analysis::Symptom& symptom) const;

  const LiveJvm& jvm_;
  const WatchOptions& options_;
  EvidenceFolder& evidence_;
  JvmLogs logs_;
  /// One that showed nothing wrong, for the case that the JVM is killed after all.
  std::optional<Record> account_;
  bool isAccountDue_ = false;
};

}  // namespace jdump::watch
