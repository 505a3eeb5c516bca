#include "report/compare/comparison_wording.h"

#include <fmt/format.h>

#include "analysis/findings/finding_kinds.h"
#include "report/json/enum_names.h"
#include "report/text/verdict.h"
#include "report/wording/escaping.h"
#include "report/wording/groups.h"
#include "report/wording/phrases.h"
#include "util/unreachable.h"

namespace jdump::report {
namespace {

using analysis::Comparison;
using analysis::FindingHistory;
using analysis::Growth;
using analysis::Progress;
using analysis::ProgressGroup;
using ProgressReason = analysis::ThreadHistory::Reason;

std::string periodOf(const Comparison& comparison) {
  return comparison.elapsed ? "for " + durationText(*comparison.elapsed)
                            : fmt::format("in all {} dumps", comparison.moments.size());
}

std::string cpuTextOf(const ProgressGroup& group, const Comparison& comparison) {
  if (!group.cpuTime) return "";
  std::string time = durationText(*group.cpuTime) + " of CPU";
  if (!comparison.elapsed || *group.cpuTime * 100 < *comparison.elapsed) return time;
  return fmt::format("{} ({:.0f}% of a processor)", time,
                     100 * std::chrono::duration<double>(*group.cpuTime) / *comparison.elapsed);
}

std::string whenFound(const Comparison& comparison) {
  const FindingHistory& history =
      *std::ranges::find(comparison.findings, comparison.verdict.finding, &FindingHistory::finding);
  if (history.course == analysis::Course::Persists) return periodOf(comparison);
  return history.dumps.back() == comparison.moments.size() - 1 ? "in the last dump"
                                                               : "in an earlier dump";
}

std::string whatIsUnknown(const Comparison& comparison) {
  if (const analysis::Finding* cycle = comparison.undecidedFinding())
    return summaryOf(*cycle) +
           " in every dump, with timeouts; only captures can show whether they ever get past that";
  const std::size_t unknown = comparison.count(Progress::Unknown);
  if (unknown == 0)
    return "no thread was seen to be stuck, but " + printable(comparison.firstBlindSpot()->summary);
  return fmt::format("{} moved, and the dumps do not show whether {} more did",
                     counted(comparison.count(Progress::Moving), "thread"), unknown);
}

std::string awaitedText(const ProgressGroup& group) {
  if (!group.awaited) return "";
  return fmt::format("; that thread is {} {}", groupActionsText(*group.awaited),
                     groupPlaceText(*group.awaited));
}

std::string whatIsStuck(const Comparison& comparison) {
  if (const auto& late = comparison.awaitedBySafepoint)
    return fmt::format(
        "the VM has stopped all other threads, and waits for {} to reach a safepoint {}",
        nameOfGroup(late->threads), groupPlaceText(*late));
  return describe(comparison.worstStuck->place) + awaitedText(*comparison.worstStuck);
}

std::string whyIdle(const Comparison& comparison) {
  const std::vector<ProgressGroup> waiting = comparison.groupsOf(Progress::Waiting);
  if (waiting.empty()) return "in each dump, every thread waited for work or slept";
  return "no thread shows unfinished work; waiting all that time: " +
         describe(waiting.front().place);
}

ComparisonText::Item itemOf(const ProgressGroup& group, const Comparison& comparison) {
  std::vector<std::string> details{std::string(describe(group.reason))};
  if (group.finishedTasks != 0) details = {"finished " + counted(group.finishedTasks, "task")};
  if (group.reason == ProgressReason::UsedCpu) details.clear();
  if (group.cpuTime >= std::chrono::milliseconds(1) || details.empty())
    details.push_back("took " + cpuTextOf(group, comparison));
  const bool hasName = nameOfGroup(group.place.threads).ends_with('"');
  if (!hasName && group.place.threads.size() > 1)
    details.push_back(quoted(group.place.threads, kMostNames));
  return {describe(group.place) + awaitedText(group), fmt::to_string(fmt::join(details, "; ")),
          group.example};
}

std::string_view wordsForCourse(analysis::Course course) {
  using enum analysis::Course;
  switch (course) {
    case Permanent:
    case Persists: return "it persists";
    case Recurs: return "it is in every dump, but its threads move";
    case New: return "it is in the last dump, and was not always there";
    case Passed: return "it has passed";
    case Unknown: return "the dumps cannot show whether it lasts";
  }
  util::unreachable();
}

ComparisonText::Item itemOf(const Growth& growth) {
  using enum Growth::Kind;
  const std::string name = printable(growth.name);
  const auto bytes = [&](std::string subject) {
    return ComparisonText::Item{std::move(subject),
                                sizeText(growth.from) + " → " + sizeText(growth.to)};
  };
  const std::string counts = withCommas(growth.from) + " → " + withCommas(growth.to);
  switch (growth.kind) {
    case Threads: return {"the threads named \"" + name + '"', counts};
    case Queue: return {"the queue of \"" + name + '"', counts + " tasks"};
    case Heap: return bytes("the heap in use, garbage included");
    case Metaspace: return bytes("Metaspace");
    case DirectMemory: return bytes("direct memory");
    case Class: return bytes("the instances of " + classText(growth.name, Names::Full));
    case Holder: return bytes("what " + name + " holds");
    case Area: return bytes("what is resident of " + name);
    case NativeOwner: return bytes("the memory in malloc that is " + name);
  }
  util::unreachable();
}

}  // namespace

std::string headlineOf(const Comparison& comparison, const TextStyler& styler) {
  using Kind = analysis::Verdict::Kind;
  const analysis::Finding* finding = comparison.verdict.finding;
  const std::string period = periodOf(comparison);
  switch (comparison.verdict.kind) {
    case Kind::Finding:
      return styler.alarm(finding->kind->title) + "  " + whenFound(comparison) + ": " +
             summaryOf(*finding);
    case Kind::Stuck: return styler.alarm("STUCK") + "  " + period + ": " + whatIsStuck(comparison);
    case Kind::Idle: return styler.strong("IDLE") + "  " + period + ": " + whyIdle(comparison);
    case Kind::Moving:
      return fmt::format("{}  {} moved, and none was stuck in a task or on a lock {}",
                         styler.strong("MOVING"),
                         counted(comparison.count(Progress::Moving), "thread"), period);
    default: return styler.alarm("INCOMPLETE") + "  " + whatIsUnknown(comparison);
  }
}

ComparisonText::ComparisonText(const Comparison& comparison, std::size_t mostItems,
                               const TextStyler& styler)
    : headline(headlineOf(comparison, styler)),
      process(processLine(comparison.last())),
      warnings(warningLines(comparison.problems, styler)) {
  const auto addSection = [&](std::string heading, const auto& all, const auto& toItem) {
    if (all.empty()) return;
    Section& section = sections.emplace_back(Section{std::move(heading), {}});
    for (const auto& each : analysis::firstFew(all, mostItems)) {
      section.items.push_back(toItem(each));
    }
    if (all.size() > mostItems) section.more = fmt::format("and {} more", all.size() - mostItems);
  };
  addSection("Findings", comparison.findings, [&](const FindingHistory& each) {
    const bool isOnlyInSome =
        each.course == analysis::Course::Persists && each.dumps.size() != comparison.moments.size();
    return Item{std::string(each.finding->kind->title) + "  " + summaryOf(*each.finding),
                fmt::format("{} ({} of {} dumps)",
                            isOnlyInSome ? "its threads are stuck" : wordsForCourse(each.course),
                            each.dumps.size(), comparison.moments.size())};
  });
  std::vector<std::string> counts;
  using enum Progress;
  for (const auto& [progress, heading] : {std::pair(Stuck, "Stuck"),
                                          {Moving, "Moving"},
                                          {Waiting, "Waiting, with no sign of unfinished work"},
                                          {Unknown, "Not known"},
                                          {New, "New"},
                                          {Ended, "Ended"},
                                          {Idle, ""}}) {
    const std::size_t count = comparison.count(progress);
    if (count != 0) counts.push_back(fmt::format("{} {}", count, nameOf(progress)));
    if (progress != Idle)
      addSection(fmt::format("{}: {}", heading, counted(count, "thread")),
                 comparison.groupsOf(progress),
                 [&](const ProgressGroup& each) { return itemOf(each, comparison); });
  }
  addSection("Grew", comparison.growth, [](const Growth& each) { return itemOf(each); });
  rows.push_back(
      {"Threads", fmt::format("{}: {}", comparison.threads.size(), fmt::join(counts, ", "))});
  std::string_view label = "Dumps";
  for (const auto& [path, diagnosis] : comparison.moments) {
    rows.push_back(
        {std::exchange(label, ""), printable(diagnosis->dump.time().value_or("") + "  " + path)});
  }
}

std::string_view describe(ProgressReason reason) {
  using enum analysis::ThreadHistory::Reason;
  switch (reason) {
    case SameWait: return "on the same wait in every dump";
    case SameWaitWithoutCpuTimes:
      return "on the same wait in every dump, with no CPU times to confirm it";
    case StoppedByVm: return "stopped by the VM in every dump";
    case NoSignOfWork: return "on the same wait in every dump, which may be meant to last";
    case TimedOut: return "at the same place, after a timeout";
    case OtherPlace: return "at another place than before";
    case OtherObject: return "at the same place, on another object";
    case FinishedTasks: return "finished tasks";
    case UsedCpu: return "took CPU time";
    case Spins: return "running in the same call in every dump";
    case AwaitsWork: return "waiting for work in every dump";
    case Began: return "not in the first dump";
    case Ended: return "not in the last dump";
    case NoEvidence: return "at the same place, with nothing to show whether it left in between";
    case MayHaveBeenMoved:
      return "at the same place; its object has a new address, which a collection may explain";
    case NotInEveryDump: return "missing from a dump that may not list it";
    case StackUnknown: return "its stack breaks off in at least one dump";
  }
  util::unreachable();
}

}  // namespace jdump::report
