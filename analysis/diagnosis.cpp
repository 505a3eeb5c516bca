#include "analysis/diagnosis.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "analysis/crash/running_tests.h"
#include "analysis/findings/finding_kinds.h"
#include "analysis/threads/frame_selection.h"

namespace jdump::analysis {

Diagnosis::Diagnosis(Dump analysed, Effort effort)
    : dump(std::move(analysed)),
      crash(dump.crash()),
      showsSecrets(effort.readsSecrets),
      problems(dump.problems().begin(), dump.problems().end()) {
  const auto readable = dump.runtime();
  if (effort.findsAll) safepoint = readable ? readable->safepoint() : readable.problem();
  if (readable) {
    runtime = *readable;
    threads = runtime->threads();
  }
  allThreads.assign(threads.begin(), threads.end());
  allThreads.insert(allThreads.end(), dump.nativeThreads().begin(), dump.nativeThreads().end());
  if (crash && effort.findsAll) crashSignature = signatureOf(*crash, crashSite.emplace(*crash));
  if (hasCrashed()) crashedThread = crash->thread;
  noteException();
  const WaitGraph graph(allThreads);
  contendedLocks = findContendedLocks(threads);
  const bool walksAllStacks = effort.findsAll && runtime;
  WaitCheck waits;
  if (walksAllStacks) {
    if (dump.format().hasAllStacks) activity = Activity(threads);
    health = runtime->health();
    memory = MemoryCheck(dump, health, effort.tracing);
    waits = WaitCheck(*runtime, effort.tracing);
  }
  const auto image = dump.image();
  findings =
      findAll({threads, graph, activity, health, memory, waits, contendedLocks,
               image ? image->cpuTime() : std::nullopt, hasCrashed(), dump.format().hasMemory},
              walksAllStacks ? FindingKind::Needs::AllStacks : FindingKind::Needs::WaitGraph);
  lackedHeap = waits.hasFailed() || memory.whyNotTraced;
  if (findings.empty() && !hasCrashed()) lead = findLead(activity, waits);
  blindSpots = findBlindSpots(dump, activity, health, memory);
  noteUnknownHolders();
  blindSpots.insert(blindSpots.end(), waits.skipped().begin(), waits.skipped().end());
  noteBlindSpots();
  if (showsSecrets) findSecrets();
  // A text dump lists its held locks or does not, so asking for them scans no heap.
  findSynchronizers(
      runtime && (effort.scansHeap || (!dump.format().hasMemory && runtime->ownedSynchronizers())));
  if (effort.findsAll && (crash || !findings.empty())) findTests();
  verdict = verdictOf(*this);
}

void Diagnosis::noteException() {
  const auto& trigger = dump.trigger();
  if (!trigger || !trigger->exception) return;
  exceptionSignature = signatureOf(*trigger);
  if (trigger->thread) exceptionPlace = applicationPlace(trigger->thread->stack());
}

void Diagnosis::noteBlindSpots() {
  for (const BlindSpot& spot : blindSpots) {
    if (std::ranges::count(problems, spot.problem) == 0) problems.push_back(spot.problem);
  }
  if (const auto newer = findNewerChecks(dump)) problems.push_back(*newer);
}

// Where a crash or a finding has raised the alarm already, an unknown holder hides nothing more.
void Diagnosis::noteUnknownHolders() {
  const bool isAlarmed = memory.exhausted || std::ranges::any_of(findings, [](const Finding& each) {
                           return each.kind->followsFromMemory || each.kind->name == "memory";
                         });
  const ReachableHeap* traced = memory.reachable();
  std::optional<Problem> why = memory.whyNotTraced;
  if (traced != nullptr && !traced->isWhole && !memory.use->problems.empty())
    why = memory.use->problems.front();
  if (!why) return;
  if (!isAlarmed && !memory.suspicion.empty()) {
    blindSpots.push_back(BlindSpot::causedBy(
        *why, fmt::format("{}, and it is not known who holds the memory", memory.suspicion)));
  } else {
    if (traced == nullptr) why->message = "it is not known who holds the memory: " + why->message;
    problems.push_back(*why);
  }
}

void Diagnosis::findSecrets() {
  addSecrets(activity.busy);
  for (Finding& finding : findings) {
    if (auto* explanation = std::get_if<Explanation>(&finding.form)) {
      addSecrets(explanation->places);
      addSecrets(explanation->others);
    }
  }
}

void Diagnosis::findTests() {
  // Of the virtual threads, which may be millions, only the first that are to blame are walked.
  constexpr std::size_t kMostVirtual = 1000;
  std::vector<JavaThread> suspects =
      crashedThread ? std::vector{*crashedThread} : involvedThreads();
  std::size_t virtualCount = 0;
  std::erase_if(suspects, [&](JavaThread thread) {
    return thread.isVirtual() && ++virtualCount > kMostVirtual;
  });
  auto blamed = testsOn(suspects);
  std::copy_if(threads.begin(), threads.end(), std::back_inserter(suspects),
               [](JavaThread thread) { return !thread.isVirtual(); });
  tests = testsOn(suspects);
  if (blamed.empty()) blamed = tests;
  if (blamed.size() == 1) test = blamed.front();
}

std::vector<JavaThread> Diagnosis::blockedInSignalHandlers() const {
  std::vector<JavaThread> blocked;
  std::copy_if(allThreads.begin(), allThreads.end(), std::back_inserter(blocked),
               [&](JavaThread thread) {
                 return thread != crashedThread && thread.isBlockedInSignalHandler();
               });
  return blocked;
}

bool Diagnosis::needsNativeFrames(JavaThread thread) const {
  if (thread.isNative() || thread == crashedThread) return true;
  if (thread.isVirtual() && !thread.carrier()) return false;
  const auto waits = thread.briefDependencies();
  return std::any_of(waits.begin(), waits.end(), [](const Dependency& wait) {
    return wait.kind == Dependency::Kind::NativeMutex;
  });
}

void Diagnosis::findSynchronizers(bool scanHeap) {
  if (scanHeap) {
    const auto owned = runtime->ownedSynchronizers();
    knowsAllSynchronizers = owned.ok();
    if (owned) {
      for (const OwnedSynchronizer& lock : *owned) {
        synchronizers_[lock.owner].push_back(lock.object);
      }
      return;
    }
    Problem& problem = problems.emplace_back(owned.problem());
    problem.message = "the heap could not be searched for locks: " + problem.message;
  }
  for (const ContendedLock& lock : contendedLocks) {
    if (lock.kind == ContendedLock::Kind::Synchronizer && lock.owner)
      synchronizers_[*lock.owner].push_back(lock.object);
  }
}

std::vector<JavaThread> Diagnosis::involvedThreads() const {
  std::vector<JavaThread> involved;
  std::unordered_set<JavaThread> seen;
  for (const auto list : {&Finding::threads, &Finding::blocked}) {
    for (const Finding& finding : findings) {
      for (const JavaThread thread : finding.*list) {
        if (seen.insert(thread).second) involved.push_back(thread);
      }
    }
  }
  return involved;
}

std::span<const JavaObject> Diagnosis::synchronizersOf(JavaThread thread) const {
  const auto found = synchronizers_.find(thread);
  return found != synchronizers_.end() ? std::span(found->second) : std::span<const JavaObject>();
}

}  // namespace jdump::analysis
