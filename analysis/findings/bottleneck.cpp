// Many threads wait, directly or through others, behind one that is doing something else.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/findings/finding_kinds.h"
#include "analysis/signature_names.h"
#include "analysis/threads/thread_classifier.h"

namespace jdump::analysis {
namespace {

using Threads = std::vector<JavaThread>;

/// A loaded server often has a few threads behind one that runs, and seldom behind one that waits.
constexpr std::size_t kFewestBehindStalled = 4;
constexpr std::size_t kFewestBehindRunning = 16;

/// Who waits for whom, with the waits for room in a queue, which name no thread.
class WaitChains {
 public:
  explicit WaitChains(const Observations& observed) {
    for (const JavaThread thread : observed.threads) {
      for (const Dependency& wait : thread.briefDependencies()) {
        if (wait.kind != Dependency::Kind::Reacquire && wait.on != thread) link(thread, wait.on);
      }
    }
    std::map<Address, std::pair<JavaObject, Threads>> fullQueues;
    for (const auto& [thread, subject] : observed.activity.inShortage) {
      if (subject->kind != WaitSubject::Kind::Room || !subject->object) continue;
      fullQueues.try_emplace(subject->object->address(), *subject->object, Threads())
          .first->second.second.push_back(thread);
    }
    for (const auto& [address, queue] : fullQueues) {
      linkToConsumer(queue.first, queue.second, observed.waits);
    }
  }

  /// The threads that others wait for, and that wait for none themselves.
  Threads heads() const {
    Threads found = awaited_;
    std::erase_if(found, [&](JavaThread thread) { return waiting_.contains(thread); });
    return found;
  }

  /// Those behind a thread, but for any that an earlier call has given.
  Threads takeBehind(JavaThread head) {
    Threads found{head};
    addBehind(found, taken_);
    found.erase(found.begin());
    return found;
  }

  bool isConsumer(JavaThread thread) const { return consumers_.contains(thread); }

 private:
  void link(JavaThread waiter, JavaThread awaited) {
    Threads& behind = behind_[awaited];
    if (behind.empty()) awaited_.push_back(awaited);
    behind.push_back(waiter);
    waiting_.insert(waiter);
  }

  /// Those threads, and all that wait for them.
  Threads allBehind(const Threads& heads) const {
    Threads all = heads;
    std::unordered_set<JavaThread> seen(heads.begin(), heads.end());
    addBehind(all, seen);
    return all;
  }

  /// Appends the threads that wait, directly or not, for any in the list, unless they are `seen`.
  void addBehind(Threads& list, std::unordered_set<JavaThread>& seen) const {
    for (std::size_t i = 0; i < list.size(); ++i) {
      const auto direct = behind_.find(list[i]);
      if (direct == behind_.end()) continue;
      std::ranges::copy_if(direct->second, std::back_inserter(list),
                           [&](JavaThread each) { return seen.insert(each).second; });
    }
  }

  // The consumer is the thread that is nearest to the queue, of those that are not stuck on it. A
  // few that are as near count only if they are all at one place.
  void linkToConsumer(const JavaObject& queue, const Threads& producers, WaitCheck& check) {
    constexpr std::size_t kMostQueues = 16;
    const std::string unknown = "it is not known who should empty a full queue";
    const Threads stuck = allBehind(producers);
    if (stuck.size() < kFewestBehindStalled) return;
    if (++queues_ > kMostQueues)
      return check.noteSkipped(
          unknown, {ProblemKind::Limit,
                    fmt::format("threads wait for more than {} full queues", kMostQueues), ""});
    const std::unordered_set<JavaThread> isStuck(stuck.begin(), stuck.end());
    const auto found =
        check.threadsNearest(queue, [&](JavaThread each) { return !isStuck.contains(each); });
    if (!found) return check.noteSkipped(unknown, found.problem());
    const Threads& nearest = *found;
    if (groupByPlace(nearest).size() != 1) return;
    consumers_.insert(nearest.front());
    for (const JavaThread producer : producers) {
      link(producer, nearest.front());
    }
  }

  std::unordered_map<JavaThread, Threads> behind_;
  /// The keys of behind_, in the order in which they came.
  Threads awaited_;
  std::unordered_set<JavaThread> waiting_;
  std::unordered_set<JavaThread> taken_;
  std::unordered_set<JavaThread> consumers_;
  std::size_t queues_ = 0;
};

/// To join a thread is how a program is meant to wait for its work.
bool isHeldUp(JavaThread thread) {
  const std::vector<Dependency> waits = thread.briefDependencies();
  return waits.empty() || waits.front().kind != Dependency::Kind::Join;
}

Finding describeBottleneck(JavaThread head, Threads behind, bool isConsumer,
                           const Activity& activity) {
  std::vector<ThreadsAtPlace> places = groupByPlace({&head, 1});
  Sentence summary{Count{behind.size(), "thread"}, " wait behind ", head, ", which is ",
                   actionOf(head, head.stack())};
  std::string name = stableName(places.front().place);
  Explanation explanation{
      .summary = std::move(summary),
      .evidence = {isConsumer
                       ? "It is probably the full queue's consumer: of the threads that do not "
                         "wait for room, it has the shortest path to the queue. Waiting behind it:"
                       : "Waiting behind it:"},
      .data = {"bottleneck", DataRecord{{"through_queue", isConsumer}}},
      .places = std::move(places),
      .namesAction = true,
      .others = activity.placesOf(behind),
      .nextStep = kOneInstant};
  return {.threads = {head},
          .signatureNames = {std::move(name)},
          .form = std::move(explanation),
          .blocked = std::move(behind)};
}

std::size_t countOf(const std::vector<ThreadsAtPlace>& groups) {
  std::size_t count = 0;
  for (const ThreadsAtPlace& group : groups) {
    count += group.threads.size();
  }
  return count;
}

std::vector<Finding> findBottlenecks(const Observations& observed, std::span<const Finding> worse) {
  if (observed.hasCrashed) return {};
  WaitChains queues(observed);
  Threads heads = queues.heads();
  if (heads.empty()) return {};
  const auto explained = threadsExplainedBy(worse, observed.graph);
  // One that waits for a full pool has that as its cause.
  std::erase_if(heads,
                [&](JavaThread head) { return explained.contains(head) || head.poolWait(); });
  const auto running = std::stable_partition(heads.begin(), heads.end(), isStalled);
  const std::size_t fewestBehindRunning =
      std::max(kFewestBehindRunning, countOf(observed.activity.busy) * 3 / 4);
  const std::unordered_set<JavaThread> idle(observed.activity.idle.begin(),
                                            observed.activity.idle.end());
  std::vector<Finding> findings;
  for (auto head = heads.begin(); head != heads.end(); ++head) {
    Threads behind = queues.takeBehind(*head);
    const auto heldUp = std::ranges::count_if(behind, [&](JavaThread each) {
      // Idle workers that were woken together queue for a moment at the lock of their pool.
      return isHeldUp(each) && !explained.contains(each) &&
             (head < running || !idle.contains(each));
    });
    if (std::cmp_greater_equal(heldUp, head < running ? kFewestBehindStalled : fewestBehindRunning))
      findings.push_back(describeBottleneck(*head, std::move(behind), queues.isConsumer(*head),
                                            observed.activity));
  }
  std::ranges::stable_sort(findings, std::greater(),
                           [](const Finding& each) { return each.blocked.size(); });
  return findings;
}

}  // namespace

FindingKind bottleneckKind() {
  return {.name = "bottleneck",
          .title = "BOTTLENECK",
          .needs = FindingKind::Needs::AllStacks,
          .blocked = FindingKind::Blocked::AsFound,
          .find = findBottlenecks};
}

}  // namespace jdump::analysis
