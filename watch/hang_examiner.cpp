#include "watch/hang_examiner.h"

#include <fmt/core.h>

#include "analysis/findings/finding_kinds.h"
#include "analysis/threads/thread_classifier.h"
#include "api/live_jvm.h"
#include "report/wording/escaping.h"

namespace jdump::watch {
namespace {

namespace live = readers::live;
using analysis::Symptom;

/// Whether it sleeps, or waits for a thread that does.
bool restsOnSleep(JavaThread thread) {
  constexpr int kLongestChain = 64;
  analysis::ThreadAction action = analysis::actionOf(thread, thread.stack());
  for (int steps = 0; action.dependency && steps < kLongestChain; ++steps) {
    const JavaThread next = action.dependency->on;
    action = analysis::actionOf(next, next.stack());
  }
  return action.kind == analysis::ThreadAction::Kind::Sleeping;
}

}  // namespace

bool HangExaminer::seeksPassingKinds() const {
  return std::ranges::any_of(analysis::findingKinds(), [&](const analysis::FindingKind& kind) {
    return kind.inCrash == analysis::FindingKind::InCrash::IsNotSought && !kind.isPermanent &&
           options_.failOn.kinds.contains(std::string(kind.name));
  });
}

void HangExaminer::look(Occasion occasion) {
  const std::optional<Capture> first = std::exchange(first_, std::nullopt);
  // To copy the heap stops the JVM for longer, so only the second capture may.
  const HeapTracing heap = first ? options_.content.heap : HeapTracing::Never;
  Capture taken =
      captureWithinBounds(openLiveJvm(jvm_.processId), options_.content, heap,
                          occasion.isTimeout ? live::Urgency::LastChance : live::Urgency::Usual);
  if (first) return judge(*first, std::move(taken), occasion);
  const auto isNews = [&](const analysis::Finding& each) {
    return !reported_.contains(symptomOf(each)) &&
           (each.isPermanent() || options_.failOn.kinds.contains(std::string(each.kind->name)));
  };
  if (occasion.isTimeout || (seeksPassingKinds() && !occasion.hasChildJvm) ||
      taken.diagnosis->heap.hasFailed() || std::ranges::any_of(taken.diagnosis->findings, isNews))
    first_ = std::move(taken);
}

// A healthy build may show any other finding for minutes, and a slow test may sleep for as long.
std::set<Symptom> HangExaminer::symptomsThatCount(const analysis::Comparison& comparison,
                                                  Occasion occasion) const {
  const auto isAsked = [&](std::string_view kind) {
    return !occasion.hasChildJvm &&
           (occasion.isTimeout || options_.failOn.kinds.contains(std::string(kind)));
  };
  std::set<Symptom> symptoms;
  for (const analysis::FindingHistory& each : comparison.findings) {
    if (each.isProven() && (each.finding->isPermanent() || isAsked(each.finding->kind->name)))
      symptoms.insert(symptomOf(*each.finding));
  }
  if (!isAsked(analysis::kStuck)) return symptoms;
  if (comparison.awaitedBySafepoint)
    symptoms.insert(analysis::stuckSymptomOf(*comparison.awaitedBySafepoint));
  for (const analysis::ProgressGroup& group : comparison.groupsOf(analysis::Progress::Stuck)) {
    if (!restsOnSleep(group.place.threads.front()))
      symptoms.insert(analysis::stuckSymptomOf(group.place));
  }
  return symptoms;
}

void HangExaminer::judge(const Capture& first, Capture second, Occasion occasion) {
  const analysis::Comparison comparison(
      {{"capture 1", first.diagnosis}, {"capture 2", second.diagnosis}}, HeapTracing::Never);
  std::set<Symptom> symptoms = symptomsThatCount(comparison, occasion);
  hasFoundFailingHang_ = evidence_.trips(symptoms, false);
  // The threads of a finding are stuck too, which says less.
  const auto isStuck = [](const Symptom& each) { return each.kind == analysis::kStuck; };
  if (!std::ranges::all_of(symptoms, isStuck)) std::erase_if(symptoms, isStuck);
  const bool isNews =
      std::ranges::any_of(symptoms, [&](const Symptom& each) { return !reported_.contains(each); });
  reported_.insert(symptoms.begin(), symptoms.end());
  if (symptoms.empty() ? !occasion.isTimeout : !isNews) return;
  for (analysis::Finding& finding : second.diagnosis->findings) {
    if (finding.mayPass() && comparison.elapsed && symptoms.contains(symptomOf(finding)))
      finding.secondLook = {analysis::Course::Persists, *comparison.elapsed};
  }
  Record record = symptoms.empty() ? Record::of(comparison.last(), "timeout")
                                   : Record::of(comparison, symptoms);
  if (symptoms.empty()) {
    record.incident.symptoms = analysis::symptomsOf({}, std::nullopt);
    record.text =
        fmt::format("TIMEOUT  {} (pid {}) ", report::printable(jvm_.application), jvm_.processId) +
        (occasion.hasChildJvm ? "has started another JVM, for which it may be waiting\n"
                              : "shows no hang, and may only be slow\n\n" + record.text);
  }
  record.dump = std::move(second.core);
  evidence_.keep(std::move(record));
}

}  // namespace jdump::watch
