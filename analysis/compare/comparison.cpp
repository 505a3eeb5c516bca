#include "analysis/compare/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <stdexcept>
#include <unordered_set>

#include "analysis/compare/spins.h"
#include "analysis/findings/finding_kinds.h"
#include "analysis/threads/thread_classifier.h"

namespace jdump::analysis {
namespace {

using Reason = ThreadHistory::Reason;

std::vector<Moment> diagnoseEach(std::span<const NamedDump> dumps, HeapTracing tracing) {
  std::vector<Moment> moments;
  for (const auto& [name, dump] : dumps) {
    moments.push_back({name, std::make_shared<Diagnosis>(diagnose(dump, {.heap = tracing}))});
  }
  return moments;
}

void requireOneJvm(std::span<const Moment> moments) {
  for (const auto& [path, diagnosis] : moments) {
    if (!diagnosis->runtime)
      throw std::runtime_error(path + ": " + diagnosis->dump.runtime().problem().message);
    if (!diagnosis->dump.format().hasAllStacks)
      throw std::runtime_error(fmt::format("{}: this {} has the stack of only one thread", path,
                                           diagnosis->dump.format().name));
  }
  if (moments.size() < 2)
    throw std::runtime_error("there is only one dump, and it takes two to compare");
  for (auto later = moments.begin(); later != moments.end(); ++later) {
    for (auto earlier = moments.begin(); earlier != later; ++earlier) {
      if (const auto why = findOtherProcess(*earlier->diagnosis, *later->diagnosis))
        throw std::runtime_error(fmt::format("{} and {} are of different processes: {}",
                                             earlier->path, later->path, *why));
    }
  }
}

/// A copy of a dump would show every thread stuck.
void requireDifferentMoments(std::span<const Moment> moments) {
  for (std::size_t i = 1; i < moments.size(); ++i) {
    const Diagnosis& a = *moments[i - 1].diagnosis;
    const Diagnosis& b = *moments[i].diagnosis;
    const auto cpuTimeOf = [](const Diagnosis& each) { return each.dump.image()->cpuTime(); };
    const bool hasFineClock = a.health.uptime || cpuTimeOf(a);
    if (a.dump.format().id == b.dump.format().id && a.dump.time() == b.dump.time() &&
        hasFineClock && a.health.uptime == b.health.uptime && cpuTimeOf(a) == cpuTimeOf(b))
      throw std::runtime_error(
          fmt::format("{} and {} are of the same instant", moments[i - 1].path, moments[i].path));
  }
}

bool isOfEndedMain(const Finding& finding, const Diagnosis& diagnosis) {
  const auto& afterMain = diagnosis.activity.afterMain;
  return afterMain && finding.kind->name == "shutdown" &&
         finding.blocked == std::vector{*afterMain};
}

class FindingFollower {
 public:
  explicit FindingFollower(const Comparison& comparison) : moments_(comparison.moments) {
    for (const ThreadHistory& history : comparison.threads) {
      histories_.emplace(history.thread, &history);
    }
  }

  /// Those of the last dump come first, in its order.
  std::vector<FindingHistory> follow() const {
    std::vector<FindingHistory> histories;
    std::map<std::string, std::size_t> indexes;
    for (std::size_t i = moments_.size(); i-- > 0;) {
      for (const Finding& finding : moments_[i].diagnosis->listedFindings()) {
        // A capture wakes every thread, so only the first has that finding. The threads' histories
        // take its place.
        if (finding.hasLasted) continue;
        const auto [entry, isNew] = indexes.try_emplace(finding.signature(), histories.size());
        auto& dumps =
            (isNew ? histories.emplace_back(FindingHistory{&finding}) : histories[entry->second])
                .dumps;
        if (dumps.empty() || dumps.front() != i) dumps.insert(dumps.begin(), i);
      }
    }
    for (FindingHistory& history : histories) {
      history.course = courseOf(history);
    }
    return histories;
  }

 private:
  bool mayBeBlindTo(const Diagnosis& diagnosis, const FindingHistory& history) const {
    const Diagnosis& witness = *moments_[history.dumps.back()].diagnosis;
    const auto hasHeap = [](const Diagnosis& each) {
      return each.dump.format().hasObjects && !each.dump.slimDetail();
    };
    return diagnosis.isIncomplete() || (history.finding->cycle() == nullptr &&
                                        (diagnosis.dump.format().id != witness.dump.format().id ||
                                         hasHeap(diagnosis) != hasHeap(witness)));
  }

  /// It asks a pool again and again, which takes CPU time and gets it nowhere.
  bool keepsPolling(JavaThread thread) const {
    return histories_.contains(thread) && histories_.at(thread)->reason == Reason::UsedCpu &&
           moments_.back().diagnosis->activity.workforce.of(thread).isBorrowing &&
           actionOf(thread, thread.stack()).kind == ThreadAction::Kind::Sleeping;
  }

  /// A finding about threads that wait, or spin, is not borne out if most get on with their work.
  bool doItsThreadsMove(const Finding& finding) const {
    const Cycle* cycle = finding.cycle();
    if (cycle != nullptr && (!cycle->canTimeOut || cycle->isRetried == true)) return false;
    if (std::ranges::all_of(finding.threads, [&](JavaThread each) { return keepsPolling(each); }))
      return false;
    const auto moving = std::ranges::count_if(finding.threads, [&](JavaThread thread) {
      // Native threads have no history.
      if (!histories_.contains(thread)) return false;
      const ThreadHistory& history = *histories_.at(thread);
      return history.progress() == Progress::Moving && history.reason != Reason::Spins;
    });
    // A program whose main has returned is a service as long as any of its threads works.
    const bool isAnyEnough = isOfEndedMain(finding, *moments_.back().diagnosis);
    return isAnyEnough ? moving != 0 : 2 * moving > std::ssize(finding.threads);
  }

  Course courseOf(const FindingHistory& history) const {
    if (history.dumps.back() != moments_.size() - 1)
      return mayBeBlindTo(*moments_.back().diagnosis, history) ? Course::Unknown : Course::Passed;
    const auto isStuck = [&](JavaThread thread) {
      return histories_.contains(thread) && histories_.at(thread)->progress() == Progress::Stuck;
    };
    const std::vector<JavaThread>& threads = history.finding->threads;
    if (!threads.empty() && std::ranges::all_of(threads, isStuck)) return Course::Persists;
    if (history.dumps.size() != moments_.size()) return Course::New;
    if (!doItsThreadsMove(*history.finding)) return Course::Persists;
    // Threads that retry in vain take CPU time too.
    const Cycle* cycle = history.finding->cycle();
    return cycle != nullptr && cycle->pools.empty() && !cycle->isRetried ? Course::Unknown
                                                                         : Course::Recurs;
  }

  std::span<const Moment> moments_;
  std::unordered_map<JavaThread, const ThreadHistory*> histories_;
};

// One dump knows only a thread's share of all the CPU time since the start, so it may show a spin
// too late, or not at all. What the dumps show together takes the place of that.
void addSpins(Comparison& comparison) {
  std::vector<std::size_t> everyDump(comparison.moments.size());
  std::iota(everyDump.begin(), everyDump.end(), 0);
  for (const Finding& spin : comparison.spins) {
    const FindingHistory history{&spin, everyDump, Course::Persists};
    const auto same = std::ranges::find_if(comparison.findings, [&](const FindingHistory& each) {
      return each.finding->signature() == spin.signature();
    });
    (same != comparison.findings.end() ? *same : comparison.findings.emplace_back(history)) =
        history;
  }
}

std::vector<Problem> problemsOf(const Comparison& comparison) {
  std::vector<Problem> problems;
  for (const auto& [path, diagnosis] : comparison.moments) {
    for (const BlindSpot& spot : diagnosis->blindSpots) {
      const auto isSame = [&](const Problem& each) {
        return each.message.ends_with(": " + spot.problem.message);
      };
      if (std::ranges::none_of(problems, isSame))
        problems.push_back(
            {spot.problem.kind, path + ": " + spot.problem.message, spot.problem.hint});
    }
  }
  if (std::ranges::none_of(comparison.threads,
                           [](const ThreadHistory& each) { return each.cpuTime.has_value(); }))
    problems.push_back({ProblemKind::Unavailable,
                        "the first or the last dump has no CPU times, so a thread that came back "
                        "to one wait looks "
                        "stuck, and none can be seen to spin",
                        "jdump-analyze capture records CPU times, as does jstack from JDK 11"});
  return problems;
}

}  // namespace

Symptom stuckSymptomOf(const ThreadsAtPlace& stuck) {
  return {std::string(kStuck), fmt::format("{}: {}", kStuck, stableName(stuck.place))};
}

// An interrupt can end a wait that nothing else can, so a later dump may show that it has.
bool FindingHistory::isProven() const {
  return course == Course::Persists || finding->isDeadlock() ||
         (finding->isPermanent() && (course == Course::New || course == Course::Unknown));
}

Comparison::Comparison(std::span<const NamedDump> dumps, HeapTracing tracing)
    : Comparison(diagnoseEach(dumps, tracing), tracing) {}

Comparison::Comparison(std::vector<Moment> diagnosed, HeapTracing tracing)
    : moments(std::move(diagnosed)) {
  requireOneJvm(moments);
  sortByAge(moments);
  requireDifferentMoments(moments);
  elapsed = timeBetween(*moments.front().diagnosis, last());
  threads = followThreads(moments);
  findings = FindingFollower(*this).follow();
  spins = findSpins(threads, elapsed);
  addSpins(*this);
  growth = findGrowth(*moments.front().diagnosis, last(), tracing);
  problems = problemsOf(*this);
  worstStuck = findWorstStuck();
  awaitedBySafepoint = findAwaitedBySafepoint();
  verdict = decide();
}

std::size_t Comparison::count(Progress progress) const {
  return static_cast<std::size_t>(std::ranges::count(threads, progress, &ThreadHistory::progress));
}

std::vector<ProgressGroup> Comparison::groupsOf(Progress progress) const {
  // Threads of different dumps cannot share a place, whose method belongs to one of them.
  std::map<Reason, std::vector<JavaThread>> byReason;
  std::unordered_map<JavaThread, const ThreadHistory*> histories;
  for (const ThreadHistory& history : threads) {
    if (history.progress() != progress) continue;
    byReason[history.reason].push_back(history.thread);
    histories.emplace(history.thread, &history);
  }
  std::vector<ProgressGroup> groups;
  for (const auto& [reason, all] : byReason) {
    for (const Moment& moment : moments) {
      const std::unordered_set<JavaThread> own(moment.diagnosis->threads.begin(),
                                               moment.diagnosis->threads.end());
      std::vector<JavaThread> ofDump;
      std::ranges::copy_if(all, std::back_inserter(ofDump),
                           [&](JavaThread each) { return own.contains(each); });
      for (ThreadsAtPlace& place : groupByPlace(ofDump)) {
        groups.push_back({reason, std::move(place)});
      }
    }
  }
  for (ProgressGroup& group : groups) {
    group.example = group.place.threads.front().stack();
    const auto& wait = group.place.actionCounts.front().action.dependency;
    if (progress == Progress::Stuck && wait && !wait->on.isNative())
      group.awaited = placeOf(wait->on);
    for (const JavaThread thread : group.place.threads) {
      const ThreadHistory& history = *histories.at(thread);
      if (history.cpuTime)
        group.cpuTime = group.cpuTime.value_or(std::chrono::microseconds()) + *history.cpuTime;
      group.finishedTasks += history.finishedTasks.value_or(0);
    }
  }
  std::ranges::stable_sort(groups, std::greater(), [&](const ProgressGroup& each) {
    return std::tuple(each.reason == Reason::Spins,
                      progress == Progress::Moving ? each.cpuTime : std::nullopt,
                      each.place.threads.size());
  });
  return groups;
}

Verdict Comparison::decide() const {
  using Kind = Verdict::Kind;
  const auto proven = std::ranges::find_if(findings, &FindingHistory::isProven);
  if (awaitedBySafepoint) return {Kind::Stuck};
  // That main has ended says less than that a thread is stuck in the middle of its work.
  const bool isOutranked =
      proven != findings.end() && isOfEndedMain(*proven->finding, last()) && worstStuck &&
      last().activity.workforce.of(worstStuck->place.threads.front()).work == Work::Unfinished;
  if (proven != findings.end() && !isOutranked) return {Kind::Finding, proven->finding};
  if (worstStuck) return {Kind::Stuck};
  if (isIncomplete()) return {Kind::Incomplete};
  return {count(Progress::Moving) != 0 ? Kind::Moving : Kind::Idle};
}

std::set<Symptom> Comparison::provenSymptoms() const {
  std::set<Symptom> symptoms;
  for (const FindingHistory& each : findings) {
    if (each.isProven()) symptoms.insert(symptomOf(*each.finding));
  }
  if (awaitedBySafepoint) symptoms.insert(stuckSymptomOf(*awaitedBySafepoint));
  for (const ProgressGroup& group : groupsOf(Progress::Stuck)) {
    symptoms.insert(stuckSymptomOf(group.place));
  }
  for (const Moment& moment : moments) {
    for (const Finding& finding : moment.diagnosis->findings) {
      if (finding.event() != nullptr) symptoms.insert(symptomOf(finding));
    }
  }
  return symptoms;
}

// The thread that another has joined says more than that one.
std::optional<ProgressGroup> Comparison::findWorstStuck() const {
  const std::vector<ProgressGroup> stuck = groupsOf(Progress::Stuck);
  const auto worst = std::ranges::max_element(stuck, {}, [&](const ProgressGroup& group) {
    const JavaThread first = group.place.threads.front();
    return std::tuple(!group.place.actionCounts.front().action.awaitsResult(),
                      last().activity.workforce.of(first).work == Work::Unfinished,
                      group.place.threads.size());
  });
  return worst != stuck.end() ? std::optional(*worst) : std::nullopt;
}

// That a thread was late once proves nothing, so another must not have run in all that time.
std::optional<ThreadsAtPlace> Comparison::findAwaitedBySafepoint() const {
  std::vector<JavaThread> always(last().lateForSafepoint().begin(),
                                 last().lateForSafepoint().end());
  for (const Moment& moment : moments) {
    const std::span<const JavaThread> late = moment.diagnosis->lateForSafepoint();
    std::erase_if(always, [&](JavaThread each) {
      return std::ranges::count(late, each.id(), &JavaThread::id) == 0;
    });
  }
  if (always.empty() ||
      std::ranges::count(threads, Reason::StoppedByVm, &ThreadHistory::reason) == 0)
    return std::nullopt;
  return groupByPlace(always).front();
}

const BlindSpot* Comparison::firstBlindSpot() const {
  for (const Moment& each : moments) {
    if (each.diagnosis->isIncomplete()) return &each.diagnosis->blindSpots.front();
  }
  return nullptr;
}

bool Comparison::isIncomplete() const {
  return count(Progress::Unknown) != 0 || firstBlindSpot() != nullptr ||
         undecidedFinding() != nullptr;
}

const Finding* Comparison::undecidedFinding() const {
  const auto found = std::ranges::find_if(findings, [&](const FindingHistory& each) {
    return each.course == Course::Unknown && each.dumps.size() == moments.size();
  });
  return found != findings.end() ? found->finding : nullptr;
}

}  // namespace jdump::analysis
