#pragma once

#include "watch/bounded_capture.h"
#include "watch/evidence_folder.h"

namespace jdump::watch {

/// Captures a running JVM, and judges whether it hangs.
class HangExaminer {
 public:
  HangExaminer(const LiveJvm& jvm, const WatchOptions& options, EvidenceFolder& evidence)
      : jvm_(jvm), options_(options), evidence_(evidence) {}

  struct Occasion {
    bool isTimeout = false;
    /// A build tool that waits for its tests is not stuck.
    bool hasChildJvm = false;
  };

  /// Takes a capture. If it may show a hang, the next call compares another with it. Throws.
  void look(Occasion occasion);
  bool needsSecondLook() const { return first_.has_value(); }
  /// Whether it has found a hang that --fail-on names.
  bool hasFoundFailingHang() const { return hasFoundFailingHang_; }
  /// Whether --fail-on names a kind of finding that only time can tell from slow work.
  bool seeksPassingKinds() const;

 private:
  std::set<analysis::Symptom> symptomsThatCount(const analysis::Comparison& comparison,
                                                Occasion occasion) const;
  void judge(const Capture& first, Capture second, Occasion occasion);

  const LiveJvm& jvm_;
  const WatchOptions& options_;
  EvidenceFolder& evidence_;
  std::optional<Capture> first_;
  std::set<analysis::Symptom> reported_;
  bool hasFoundFailingHang_ = false;
};

}  // namespace jdump::watch
