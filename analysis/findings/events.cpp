// A crash, and an exception for which the VM wrote the dump.
#include "analysis/crash/crash_scene.h"
#include "analysis/findings/finding_kinds.h"
#include "analysis/threads/frame_selection.h"

namespace jdump::analysis {
namespace {

// Neither finding lists threads, so that its thread is not taken for the cause of other findings.
std::vector<Finding> findCrash(const Observations& observed, std::span<const Finding> /*worse*/) {
  if (!observed.hasCrashed() || !observed.crash) return {};
  CrashReason reason = explainCrash(observed);
  return {{.threads = {},
           .signatureNames = {},
           .form = Event{observed.crash->signature, std::nullopt, std::move(reason.gist)},
           .shortOf = observed.memory.exhausted,
           .causes = std::move(reason.causes),
           .next = std::move(reason.next)}};
}

std::vector<Finding> findException(const Observations& observed,
                                   std::span<const Finding> /*worse*/) {
  const auto& trigger = observed.dump.trigger();
  if (!trigger || !trigger->exception) return {};
  const std::string signature = signatureOf(*trigger);
  return {
      {.threads = {},
       .signatureNames = {},
       .form = Event{{signature, true, sameInEveryVersion(signature)},
                     trigger->thread ? applicationPlace(trigger->thread->stack()) : std::nullopt}}};
}

FindingKind eventKind(std::string_view name, std::string_view title,
                      decltype(FindingKind::find) find) {
  return {.name = name,
          .title = title,
          .needs = FindingKind::Needs::WaitGraph,
          .inCrash = FindingKind::InCrash::Counts,
          .blocked = FindingKind::Blocked::AsFound,
          .find = find};
}

}  // namespace

FindingKind crashKind() { return eventKind(kCrash, "CRASH", findCrash); }
FindingKind exceptionKind() { return eventKind(kException, "EXCEPTION", findException); }

}  // namespace jdump::analysis
