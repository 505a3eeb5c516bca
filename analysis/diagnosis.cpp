#include "analysis/diagnosis.h"

#include <algorithm>
#include <unordered_set>

#include "analysis/blind_spots.h"
#include "analysis/findings/finding_kinds.h"

namespace jdump::analysis {
namespace {

void addSecretsTo(Diagnosis& diagnosis) {
  addSecrets(diagnosis.activity.busy);
  for (Finding& finding : diagnosis.findings) {
    if (auto* explanation = std::get_if<Explanation>(&finding.form)) {
      addSecrets(explanation->places);
      addSecrets(explanation->others);
    }
  }
}

HeldSynchronizers findSynchronizers(const Observations& observed, bool wantsAll,
                                    std::vector<Problem>& warnings) {
  HeldSynchronizers held;
  // A dump without objects lists its held locks or does not, so asking for them scans no heap.
  if (observed.runtime && (wantsAll || !observed.dump.format().hasObjects)) {
    const auto owned = observed.runtime->ownedSynchronizers();
    for (const OwnedSynchronizer& lock : owned.valueOr({})) {
      held.byOwner[lock.owner].push_back(lock.object);
    }
    held.isComplete = owned.ok();
    if (owned) return held;
    if (wantsAll)
      warnings.push_back(
          BlindSpot::causedBy(owned.problem(), "the heap could not be searched for locks").problem);
  }
  for (const ContendedLock& lock : observed.contendedLocks) {
    if (lock.kind == ContendedLock::Kind::Synchronizer && lock.owner)
      held.byOwner[*lock.owner].push_back(lock.object);
  }
  return held;
}

}  // namespace

Diagnosis diagnose(const Dump& dump, const AnalysisOptions& options) {
  Diagnosis found{observe(dump, options), options};
  found.findings = findAll(found, options.verdict && found.runtime ? FindingKind::Needs::AllStacks
                                                                   : FindingKind::Needs::WaitGraph);
  if (!found.hasCrashed()) found.database = findDatabaseWait(found);
  concludeFromFindings(found);
  return found;
}

void concludeFromFindings(Diagnosis& found) {
  const bool isListEmpty = found.listedFindings().empty();
  if (isListEmpty && !found.hasCrashed()) found.lead = findLead(found);
  found.tests = {};
  if (found.options.verdict && (found.dump.crash() || !isListEmpty)) {
    const auto crashed = found.crashedThread();
    found.tests =
        findRunningTests(crashed ? std::vector{*crashed} : found.involvedThreads(), found.threads);
    if (auto test = isListEmpty ? std::nullopt : testIn(found.listedFindings().front().errorStack))
      found.tests.blamed = std::move(test);
  }
  // All that a finding rests on has now been read, or has failed to be.
  found.blindSpots = findBlindSpots(found, found.findings);
  found.verdict = verdictOf(found.findings, found.runtime.has_value(), found.isIncomplete());
  found.problems = warningsFor(found, found.findings, found.blindSpots);
  found.synchronizers = findSynchronizers(found, found.options.locks, found.problems);
  if (found.options.secrets) addSecretsTo(found);
}

// A crash is the first of the kinds, and an exception the last.
std::span<const Finding> Diagnosis::listedFindings() const {
  const auto isListed = [](const Finding& each) { return each.event() == nullptr; };
  const auto first = std::ranges::find_if(findings, isListed);
  return {first, std::find_if_not(first, findings.end(), isListed)};
}

const Finding* Diagnosis::crashFinding() const {
  return !findings.empty() && findings.front().kind->name == kCrash ? findings.data() : nullptr;
}

const Event* Diagnosis::exception() const {
  return !findings.empty() && findings.back().kind->name == kException ? findings.back().event()
                                                                       : nullptr;
}

std::vector<JavaThread> Diagnosis::blockedInSignalHandlers() const {
  std::vector<JavaThread> blocked;
  std::ranges::copy_if(allThreads(), std::back_inserter(blocked), [&](JavaThread thread) {
    return thread != crashedThread() && thread.isBlockedInSignalHandler();
  });
  return blocked;
}

bool Diagnosis::needsNativeFrames(JavaThread thread) const {
  if (thread.isNative() || thread == crashedThread()) return true;
  if (thread.isVirtual() && !thread.carrier()) return false;
  const auto waits = thread.briefDependencies();
  return std::any_of(waits.begin(), waits.end(), [](const Dependency& wait) {
    return wait.kind == Dependency::Kind::NativeMutex;
  });
}

std::vector<JavaThread> Diagnosis::involvedThreads() const {
  std::vector<JavaThread> involved;
  std::unordered_set<JavaThread> seen;
  for (const auto list : {&Finding::threads, &Finding::blocked}) {
    for (const Finding& finding : listedFindings()) {
      for (const JavaThread thread : finding.*list) {
        if (seen.insert(thread).second) involved.push_back(thread);
      }
    }
  }
  return involved;
}

std::span<const JavaObject> HeldSynchronizers::of(JavaThread thread) const {
  const auto found = byOwner.find(thread);
  return found != byOwner.end() ? std::span(found->second) : std::span<const JavaObject>();
}

}  // namespace jdump::analysis
