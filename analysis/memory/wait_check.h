#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/blind_spots.h"
#include "analysis/memory/memory_check.h"

namespace jdump::analysis {

/// What the heap says of waits. It is traced only when a finding asks.
class WaitCheck {
 public:
  /// One that refuses every question.
  WaitCheck() = default;
  WaitCheck(const JavaRuntime& runtime, HeapTracing tracing);

  const Result<std::vector<WaitOutlook>>& outlooks();
  /// As JavaRuntime::referrersOf().
  Result<std::vector<std::vector<Referrer>>> referrersOf(std::span<const JavaObject> objects,
                                                         std::span<const JavaObject> barriers = {});
  /// Of the threads that `counts` accepts, those that are fewest steps from the object. One that is
  /// many steps away has nothing to do with it, so there may be none.
  Result<std::vector<JavaThread>> threadsNearest(const JavaObject& object,
                                                 const std::function<bool(JavaThread)>& counts);

  /// Says that a finding was not looked for, since one of the above failed. `summary` is as in a
  /// BlindSpot.
  void noteSkipped(const std::string& summary, const Problem& cause);
  std::span<const BlindSpot> skipped() const { return skipped_; }
  /// Whether any question has failed, even one whose answer only adds to a finding.
  bool hasFailed() const { return hasFailed_; }
  /// The outlook of that thread, if a finding has had the heap traced already.
  const WaitOutlook* knownOutlookOf(JavaThread thread) const;

 private:
  std::optional<JavaRuntime> runtime_;
  std::optional<Problem> whyNotToTrace_ = Problem{ProblemKind::Unavailable, "there is no heap", ""};
  std::optional<Result<std::vector<WaitOutlook>>> outlooks_;
  std::vector<BlindSpot> skipped_;
  bool hasFailed_ = false;
};

}  // namespace jdump::analysis
