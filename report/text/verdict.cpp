#include "report/text/verdict.h"

#include <fmt/format.h>

#include <set>
#include <sstream>
#include <unordered_set>

#include "analysis/findings/finding_kinds.h"
#include "analysis/report_selection.h"
#include "report/text/crash.h"
#include "report/text/cycle.h"
#include "report/text/explanation.h"
#include "report/wording/escaping.h"
#include "report/wording/groups.h"
#include "report/wording/phrases.h"
#include "report/wording/reasons.h"
#include "util/unreachable.h"

namespace jdump::report {
namespace {

using analysis::ContendedLock;
using analysis::Diagnosis;
using analysis::Finding;
using analysis::firstFew;
using analysis::kMostLocks;

std::string contentionLine(const Diagnosis& diagnosis) {
  std::size_t waiters = 0;
  for (const ContendedLock& lock : diagnosis.contendedLocks) {
    waiters += lock.waiters.size();
  }
  return waiters == 0 ? "no thread is waiting to take a lock"
                      : counted(waiters, "thread") + " waiting to take " +
                            counted(diagnosis.contendedLocks.size(), "lock");
}

/// What the largest waiting group waits for, and if that is a thread, what that one is doing.
std::string restText(const Diagnosis& diagnosis) {
  return diagnosis.lead && diagnosis.lead->isAllAtRest
             ? "it awaits clients, and no thread shows unfinished work; "
             : "";
}

std::string largestWaitText(const Diagnosis& diagnosis) {
  const analysis::Activity& activity = diagnosis.activity;
  if (!diagnosis.lead)
    return activity.idle.empty() && activity.system.empty() ? contentionLine(diagnosis)
                                                            : "all threads are idle";
  const analysis::ThreadsAtPlace& group = diagnosis.lead->group;
  const auto& [action, count] = group.actionCounts.front();
  const std::string who =
      count == group.threads.size() ? nameOfGroup(group.threads) : counted(count, "thread");
  std::string text = who + (count == 1 ? " is " : " are ") + reasonFor(action);
  if (const auto& awaited = diagnosis.lead->awaited)
    return text + "; that thread is " + groupActionsText(*awaited);
  if (const auto& nearest = diagnosis.lead->nearest)
    return fmt::format("{}; the thread with the shortest path to that object is {}, {}", text,
                       nameOfGroup(nearest->threads), groupActionsText(*nearest));
  const bool namesSubject = action.socket || (action.subject != nullptr && !action.isForEver);
  return namesSubject ? text : text + " " + groupPlaceText(group);
}

std::string incompleteHeadline(const Diagnosis& diagnosis, const TextStyler& styler) {
  const std::string seen =
      diagnosis.dump.crash() && !diagnosis.dump.format().hasAllStacks
          ? printable(*diagnosis.dump.crash()->signal) + " from outside ended the VM"
          : "no deadlock was seen";
  return styler.alarm("INCOMPLETE") + "  " + seen + ", but " +
         printable(diagnosis.blindSpots.front().summary);
}

std::string cycleHeadline(const Diagnosis& diagnosis, const Finding& worst) {
  std::size_t cycles = 0;
  std::size_t inside = 0;
  std::unordered_set<JavaThread> behind;
  for (const Finding& finding : diagnosis.listedFindings()) {
    if (finding.kind != worst.kind || finding.cycle() == nullptr) continue;
    ++cycles;
    inside += finding.threads.size();
    behind.insert(finding.blocked.begin(), finding.blocked.end());
  }
  std::string text = counted(inside, "thread");
  if (cycles > 1) text += " in " + counted(cycles, "cycle");
  if (!behind.empty())
    text +=
        fmt::format(", and {} more stuck behind", behind.size()) + (inside == 1 ? " it" : " them");
  if (worst.cycle()->canTimeOut)
    text += worst.cycle()->isRetried == true
                ? "; after each timeout they try again, and keep their locks"
                : "; a timeout can end it";
  return text;
}

std::string exceptionHeadline(const Diagnosis& diagnosis, const TextStyler& styler) {
  const Trigger& trigger = *diagnosis.dump.trigger();
  std::string text = printable(*trigger.exception);
  if (trigger.message) text += " (" + printable(*trigger.message) + ")";
  if (!trigger.thread) return text;
  const auto& place = diagnosis.exception()->place;
  return text + " in " + styler.linkedName(*trigger.thread) +
         (place ? " " + placeText("at", place) : "");
}

/// Says for how long the finding has lasted, or that it gets on.
std::string courseInHeadline(const Finding& finding) {
  if (const auto& later = finding.secondLook; later && later->course == analysis::Course::Recurs) {
    const double perSecond = static_cast<double>(later->finishedTasks) /
                             std::chrono::duration<double>(later->after).count();
    return later->finishedTasks == 0
               ? "; but the work gets on"
               : fmt::format("; but the work gets on, at {:.0f} tasks a second", perSecond);
  }
  const auto still = finding.sinceLastRun();
  return still >= std::chrono::minutes(1) ? "; for " + durationText(*still) : "";
}

std::string_view whatWasSeenLater(analysis::Course course) {
  using enum analysis::Course;
  switch (course) {
    case Permanent:
    case Persists: return "it was still so";
    case New:
    case Recurs: return "it was so again, but most of these threads had moved on";
    case Passed: return "it had passed";
    case Unknown: return "it could not be seen whether it was still so";
  }
  util::unreachable();
}

std::string findingHeadline(const Diagnosis& diagnosis, const Finding& finding,
                            const TextStyler& styler) {
  const std::string title = styler.alarm(finding.kind->title) + "  ";
  if (finding.explanation() != nullptr)
    return title + textOf(finding.explanation()->summary) + courseInHeadline(finding);
  if (finding.cycle() != nullptr)
    return title + cycleHeadline(diagnosis, finding) + courseInHeadline(finding);
  return title + (finding.event() == diagnosis.exception() ? exceptionHeadline(diagnosis, styler)
                                                           : crashHeadline(diagnosis));
}

std::string warningsOf(const Diagnosis& diagnosis, const TextStyler& styler) {
  std::string lines;
  const auto add = [&](const std::string& text) { lines += styler.warning(text) + '\n'; };
  if (const auto safepoint = diagnosis.safepoint.valueOr(std::nullopt);
      safepoint && !diagnosis.isExiting()) {
    std::string text = safepoint->reached ? "The VM had stopped all threads at a safepoint"
                                          : "The VM was trying to reach a safepoint";
    if (safepoint->operation) text += ", for " + printable(*safepoint->operation);
    if (!safepoint->notStopped.empty())
      text += ". Not yet stopped: " + quoted(safepoint->notStopped, kMostNames);
    add(text);
  }
  lines += warningLines(diagnosis.problems, styler);
  if (const auto stuck = diagnosis.blockedInSignalHandlers(); !stuck.empty())
    add("Blocked inside a signal handler: " + quoted(stuck, kMostNames));
  return lines;
}

/// `advised` has the next steps that earlier findings have given.
VerdictText::OfFinding findingText(const Finding& finding, bool needsHeading,
                                   std::set<std::string>& advised, const TextStyler& styler) {
  std::ostringstream body;
  const bool isCycle = finding.cycle() != nullptr;
  isCycle ? writeCycle(finding, body) : writeExplanation(finding, body);
  const std::string_view nextStep = isCycle ? "" : finding.explanation()->nextStep;
  if (const auto& later = finding.secondLook) {
    body << "  " << durationText(later->after) << " later, " << whatWasSeenLater(later->course)
         << ".\n";
  } else if (!nextStep.empty() && advised.emplace(nextStep).second) {
    body << "  " << nextStep << '\n';
  }
  body << causesText(finding, advised.insert(textOf(finding.next)).second);
  const std::string summary = isCycle ? " of " + counted(finding.threads.size(), "thread")
                                      : "  " + textOf(finding.explanation()->summary);
  return {&finding, needsHeading ? styler.strong(finding.kind->title) + summary + '\n' : "",
          body.str()};
}

std::string contentionOf(const Diagnosis& diagnosis, const TextStyler& styler) {
  const std::vector<ContendedLock> locks = analysis::locksToShow(diagnosis);
  std::string lines;
  for (const ContendedLock& lock : firstFew(locks, kMostLocks)) {
    lines += fmt::format("  {} waiting for {} {}\n    {}\n", counted(lock.waiters.size(), "thread"),
                         styler.link(lock.object, describe(lock)), placeText("at", lock.waitsAt),
                         lockOwnerText(lock, styler));
  }
  if (locks.size() > kMostLocks)
    lines += "  and " + counted(locks.size() - kMostLocks, "more lock") + '\n';
  return lines;
}

}  // namespace

std::string headlineOf(const Diagnosis& diagnosis, const TextStyler& styler) {
  using Kind = analysis::Verdict::Kind;
  const Finding* cause = diagnosis.verdict.cause;
  const std::string ending =
      (cause != nullptr ? ": " + textOf(cause->explanation()->summary) : "") +
      (diagnosis.isIncomplete() ? styler.warning("  [incomplete report]") : "");
  switch (diagnosis.verdict.kind) {
    case Kind::Finding:
      return findingHeadline(diagnosis, *diagnosis.verdict.finding, styler) + ending;
    case Kind::NoJvm: return styler.alarm("NO JVM COULD BE READ");
    case Kind::Incomplete: return incompleteHeadline(diagnosis, styler);
    default:
      return styler.strong("NO DEADLOCK FOUND") + "  " + restText(diagnosis) +
             largestWaitText(diagnosis);
  }
}

std::string headlinesOf(const Diagnosis& diagnosis, const TextStyler& styler) {
  const Finding* beside = diagnosis.verdict.beside;
  return headlineOf(diagnosis, styler) + '\n' +
         (beside != nullptr ? findingHeadline(diagnosis, *beside, styler) + '\n' : "");
}

std::string summaryOf(const analysis::Finding& finding) {
  return finding.explanation() != nullptr
             ? textOf(finding.explanation()->summary)
             : quoted(finding.threads, kMostNames) +
                   (finding.threads.size() == 1 ? " waits for itself" : " wait for each other");
}

std::string processLine(const Diagnosis& diagnosis) {
  std::vector<std::string> parts;
  const RuntimeDescription* vm = diagnosis.runtime ? &diagnosis.runtime->description() : nullptr;
  if (vm != nullptr && vm->application) parts.push_back(printable(*vm->application));
  const auto image = diagnosis.dump.image();
  if (image && image->processId()) parts.push_back(fmt::format("pid {}", *image->processId()));
  if (vm != nullptr)
    parts.push_back(vm->displayName + " " + printable(vm->version.value_or("of unknown version")));
  if (const auto& crash = diagnosis.dump.crash(); crash && !diagnosis.hasCrashed()) {
    parts.push_back("ended by " + printable(*crash->signal) + " from outside");
  } else if (const auto& trigger = diagnosis.dump.trigger()) {
    parts.push_back(
        fmt::format("{} for the event \"{}\"", diagnosis.dump.format().name, trigger->event));
  } else if (diagnosis.dump.format().isWrittenByVm) {
    parts.emplace_back(diagnosis.dump.format().name);
  } else if (!crash && diagnosis.isExiting()) {
    parts.push_back(fmt::format("exiting with status {}", *image->exitStatus()));
  } else if (!crash && image && !image->threads().empty()) {
    parts.emplace_back("snapshot");
  }
  return fmt::to_string(fmt::join(parts, "  "));
}

std::string lockOwnerText(const ContendedLock& lock, const TextStyler& styler) {
  if (lock.endedOwner) {
    return styler.alarm(fmt::format("held by \"{}\", which ended without releasing it",
                                    printable(*lock.endedOwner)));
  }
  if (!lock.readers.empty()) return "held for reading by " + quoted(lock.readers, kMostNames);
  if (!lock.owner) return "held by no thread that could be found; it may be changing hands";
  if (!lock.ownerPlace) return "held by " + styler.linkedName(*lock.owner);
  const analysis::ThreadsAtPlace& owner = *lock.ownerPlace;
  const bool isClass = lock.kind == ContendedLock::Kind::ClassInitialization;
  return fmt::format("{} by {} {}: {}", isClass ? "being initialised" : "held",
                     styler.linkedName(*lock.owner), groupPlaceText(owner),
                     groupActionsText(owner));
}

std::string describe(const ContendedLock& lock) {
  return lock.kind == ContendedLock::Kind::NativeMutex
             ? fmt::format("pthread mutex {:#x}", lock.object.address())
             : describe(lock.object, Names::Short);
}

VerdictText::VerdictText(const Report& report, std::size_t mostFindings, const TextStyler& styler)
    : headlines(headlinesOf(report.diagnosis, styler)),
      process(processLine(report.diagnosis) + '\n'),
      warnings(warningsOf(report.diagnosis, styler)),
      rows(verdictRows(report.diagnosis, report.view == ReportContent::Info, styler)) {
  const Diagnosis& diagnosis = report.diagnosis;
  const std::span<const Finding> all = diagnosis.listedFindings();
  const Finding* headlineCause = diagnosis.verdict.cause;
  std::set<std::string> advised;
  if (headlineCause != nullptr) cause = findingText(*headlineCause, false, advised, styler).body;
  if (diagnosis.hasCrashed()) {
    std::ostringstream lines;
    writeCrash(diagnosis, lines);
    crash = lines.str();
  }
  for (const Finding& finding : firstFew(all, mostFindings)) {
    if (&finding == headlineCause) continue;
    // A headline sums up all cycles of a kind, but only one of any other finding.
    const bool isHeadline = findings.empty() && !diagnosis.hasCrashed() &&
                            (all.size() == 1 || finding.cycle() == nullptr);
    findings.push_back(findingText(finding, !isHeadline, advised, styler));
  }
  if (all.size() > mostFindings)
    moreFindings = "and " + counted(all.size() - mostFindings, "more finding") + '\n';
  contention = contentionOf(diagnosis, styler);
}

}  // namespace jdump::report
