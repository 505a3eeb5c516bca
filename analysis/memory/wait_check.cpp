#include "analysis/memory/wait_check.h"

#include <algorithm>

namespace jdump::analysis {

WaitCheck::WaitCheck(const JavaRuntime& runtime, HeapTracing tracing)
    : runtime_(runtime), whyNotToTrace_(whyNotToTrace(tracing)) {}

const Result<std::vector<WaitOutlook>>& WaitCheck::outlooks() {
  if (!outlooks_) outlooks_ = whyNotToTrace_ ? *whyNotToTrace_ : runtime_->waitOutlooks();
  hasFailed_ = hasFailed_ || !outlooks_->ok();
  return *outlooks_;
}

Result<std::vector<std::vector<Referrer>>> WaitCheck::referrersOf(
    std::span<const JavaObject> objects, std::span<const JavaObject> barriers) {
  auto found = whyNotToTrace_ ? *whyNotToTrace_ : runtime_->referrersOf(objects, barriers);
  hasFailed_ = hasFailed_ || !found;
  return found;
}

Result<std::vector<JavaThread>> WaitCheck::threadsNearest(
    const JavaObject& object, const std::function<bool(JavaThread)>& counts) {
  const auto referrers = referrersOf({&object, 1});
  if (!referrers) return referrers.problem();
  std::uint32_t fewestSteps = 6;
  std::vector<JavaThread> nearest;
  for (const Referrer& each : referrers->front()) {
    if (each.steps > fewestSteps || !counts(each.thread)) continue;
    fewestSteps = each.steps;
    nearest.push_back(each.thread);
  }
  return nearest;
}

void WaitCheck::noteSkipped(const std::string& summary, const Problem& cause) {
  if (std::ranges::count(skipped_, summary, &BlindSpot::summary) == 0)
    skipped_.push_back(BlindSpot::causedBy(cause, summary));
}

const WaitOutlook* WaitCheck::knownOutlookOf(JavaThread thread) const {
  if (!outlooks_ || !outlooks_->ok()) return nullptr;
  const auto found = std::ranges::find(**outlooks_, thread, &WaitOutlook::thread);
  return found != (**outlooks_).end() ? &*found : nullptr;
}

}  // namespace jdump::analysis
