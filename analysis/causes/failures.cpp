#include "analysis/causes/failures.h"

#include <algorithm>

#include "analysis/threads/frame_selection.h"
#include "analysis/threads/thread_classifier.h"
#include "util/class_names.h"
#include "util/unreachable.h"

namespace jdump::analysis {
namespace {

/// An exception that is thrown more often is part of how the program works.
constexpr std::uint64_t kMostOfOneKind = 16;

bool isOutsideJdk(const JavaLocation& frame) { return !hasTrait(frame.method, Trait::OfJdk); }

}  // namespace

Sentence describeThrown(const ThrownException& thrown, const Observations& observed) {
  Sentence words{TypeOf{thrown.object}};
  if (observed.showsSecrets) {
    const auto contents = observed.runtime->inspect(thrown.object.address(), 0);
    for (const JavaField& field : contents ? contents->fields : std::vector<JavaField>()) {
      if (field.name == "detailMessage" && field.text) append(words, {" (", *field.text, ")"});
    }
  }
  const auto own = std::ranges::find_if(thrown.stack, isOutsideJdk);
  if (own != thrown.stack.end()) append(words, {", thrown at ", *own});
  return words;
}

namespace {

Cause causeWith(Sentence start, const ThrownException& thrown, const Observations& observed) {
  append(start, describeThrown(thrown, observed));
  return {std::move(start), false};
}

std::string_view outerClassOf(const JavaLocation& frame) {
  return util::outermostClassOf(frame.method.declaringClass().name());
}

/// Whether the thread comes back to code of that class, in a loop or in a scheduled task.
bool returnsTo(std::string_view outerClass, JavaThread thread) {
  constexpr std::size_t kMostTasks = 1000;
  const auto objects = backend::Access::of(thread).objects();
  if (!objects) return false;
  bool isInClass = false;
  int callees = 0;
  for (const StackFrame& frame : thread.stack().frames) {
    if (!isOutsideJdk(frame.location) || frame.location.method.isHidden()) continue;
    isInClass = isInClass || outerClassOf(frame.location) == outerClass;
    const auto loop = isInClass ? (*objects)->loopAround(frame.location) : std::nullopt;
    // A loop that does nothing but sleep only keeps the process alive.
    if (loop && loop->isInLoop && (loop->worksBefore || loop->worksAfter || callees != 0))
      return true;
    ++callees;
  }
  return std::ranges::any_of((*objects)->queuedTaskClasses(kMostTasks), [&](JavaClass task) {
    return util::outermostClassOf(task.name()) == outerClass;
  });
}

/// A thread need not refer to what it will signal, if its code can get that from a static field.
/// It is ruled out once it has had a turn, well after the wait began.
bool hasPossibleSignaller(JavaThread waiter, const Observations& observed) {
  const WaitOutlook* outlook = observed.heap.knownOutlookOf(waiter);
  if (outlook == nullptr || outlook->heldBy.empty() || waiter.sinceLastRun() >= kLongWait)
    return false;
  const std::string_view field = outlook->heldBy;
  const auto outerClass = util::outermostClassOf(field.substr(0, field.rfind('.')));
  return std::ranges::any_of(observed.threads, [&](JavaThread each) {
    const bool hasHadTurn = each.sinceLastRun() &&
                            *each.sinceLastRun() + std::chrono::seconds(1) < waiter.sinceLastRun();
    return each != waiter && !hasHadTurn && hasTimerOrRuns(each) && returnsTo(outerClass, each);
  });
}

/// Whether a thread that is alive has the exception's oldest frame, and so may have caught it.
bool isOfLiveThread(const ThrownException& thrown, const Observations& observed) {
  const auto oldest = std::find_if(thrown.stack.rbegin(), thrown.stack.rend(), isOutsideJdk);
  return oldest != thrown.stack.rend() &&
         std::ranges::any_of(observed.threads, [&](JavaThread each) {
           const auto entry = entryPlace(each.stack());
           return entry && entry->method == oldest->method;
         });
}

bool sharesClass(const ThrownException& thrown, const JavaStack& stack) {
  return std::ranges::any_of(thrown.stack, [&](const JavaLocation& own) {
    return isOutsideJdk(own) && std::ranges::any_of(stack.frames, [&](const StackFrame& frame) {
             return outerClassOf(frame.location) == outerClassOf(own);
           });
  });
}

/// An exception that nothing refers to any more lies in the heap until the next collection. None
/// unless one stands out.
std::optional<ThrownException> guessException(JavaThread waiter, const FailureSign* endedThread,
                                              const Observations& observed) {
  const JavaStack stack = waiter.stack();
  const auto ranOnEndedThread = [&](const ExceptionGroup& each) {
    // Threads of the class Thread itself have that frame in common.
    const JavaLocation& first = each.example.stack.back();
    return first.method.declaringClass() == endedThread->object.javaClass() &&
           (isOutsideJdk(first) || !isOfLiveThread(each.example, observed));
  };
  const auto isNearWaiter = [&](const ExceptionGroup& each) {
    return sharesClass(each.example, stack);
  };
  std::vector<ExceptionGroup> left = observed.heap.exceptionsInHeap();
  std::erase_if(left, [&](const ExceptionGroup& each) {
    return each.count > kMostOfOneKind || each.example.stack.empty() ||
           !(endedThread != nullptr ? ranOnEndedThread(each) : isNearWaiter(each));
  });
  const auto prefer = [&](const auto& isLikelier) {
    if (std::ranges::any_of(left, isLikelier)) std::erase_if(left, std::not_fn(isLikelier));
  };
  prefer([](const ExceptionGroup& each) { return each.isInFuture || each.isError; });
  prefer(isNearWaiter);
  return left.size() == 1 ? std::optional(left.front().example) : std::nullopt;
}

/// None unless just one kind of exception has passed through the method, from `fewest` to `most`
/// times.
std::optional<ThrownException> onlyExceptionThrough(JavaMethod method, std::uint64_t fewest,
                                                    std::uint64_t most,
                                                    const Observations& observed) {
  std::vector<ExceptionGroup> left = observed.heap.exceptionsInHeap();
  std::erase_if(left, [&](const ExceptionGroup& each) {
    return each.count < fewest || each.count > most ||
           std::ranges::count(each.example.stack, method, &JavaLocation::method) == 0;
  });
  return left.size() == 1 ? std::optional(left.front().example) : std::nullopt;
}

/// Those who wait in a method are often to be woken by another call of it, as in a cache.
std::optional<FailureBehindWait> findFailedCall(JavaThread waiter, const Observations& observed) {
  const auto place = userCodePlace(waiter, waiter.stack());
  if (!place || !isOutsideJdk(*place)) return std::nullopt;
  const auto thrown = onlyExceptionThrough(place->method, 0, kMostOfOneKind, observed);
  if (!thrown) return std::nullopt;
  return FailureBehindWait{
      {causeWith({"another call of ", place->method, " was to end the wait, but failed with "},
                 *thrown, observed)},
      {"Let a failure in ", place->method, " release those who wait."}};
}

FailureBehindWait explainEndedThread(const FailureSign& sign, JavaThread waiter,
                                     const Observations& observed) {
  const std::string name = '"' + sign.name + '"';
  FailureBehindWait failure{
      {{{name, " has ended, and ", sign.heldIn, " still refers to it"}, sign.isBesideWait}},
      {"Find out from the log why that thread ended."},
      {"the thread ", name, " has ended"}};
  if (const auto thrown = guessException(waiter, &sign, observed)) {
    failure.causes.push_back(causeWith({"it died of "}, *thrown, observed));
    failure.next = {"Mend that failure, and let the thread survive one or release its waiters."};
  }
  return failure;
}

FailureBehindWait explainSign(const FailureSign& sign, JavaThread waiter,
                              const Observations& observed) {
  const auto thrown = [&](std::string_view before, std::string_view after) {
    return causeWith({std::string(before), sign.heldIn, std::string(after)}, *sign.exception,
                     observed);
  };
  switch (sign.kind) {
    case FailureSign::Kind::EndedThread: return explainEndedThread(sign, waiter, observed);
    case FailureSign::Kind::DeadPeriodicTask:
      return {{thrown("the periodic task in ", " has not run since it threw ")},
              {"Catch exceptions inside that task: the first one ends its schedule."},
              {"a periodic task has died"}};
    case FailureSign::Kind::FailedFuture:
      return {{thrown("the task in ", " has failed with ")},
              {"Mend that failure, and pass it on to those who wait."},
              {"a task has failed"}};
    case FailureSign::Kind::CancelledFuture:
      return {{{{"the task in ", sign.heldIn, " was cancelled"}, false}},
              {"Release those who wait when that task is cancelled."}};
    case FailureSign::Kind::TerminatedExecutor:
      return {{{{"the executor in ", sign.heldIn, " has been shut down"}, false}},
              {"Do not shut it down while its work is awaited, or cancel the tasks that it drops."},
              {"an executor has been shut down"}};
    case FailureSign::Kind::StoredException:
      return {{thrown("", " has kept ")}, {"Mend that failure, and pass it on to those who wait."}};
  }
  util::unreachable();
}

}  // namespace

std::optional<FailureBehindWait> findFailureBehind(JavaThread waiter, WaitProspect prospect,
                                                   const Observations& observed) {
  const std::vector<FailureSign> signs = observed.heap.failuresNear(waiter);
  if (!signs.empty() && signs.front().isBesideWait &&
      (prospect != WaitProspect::Unknown || !hasPossibleSignaller(waiter, observed)))
    return explainSign(signs.front(), waiter, observed);
  if (prospect == WaitProspect::Unknown) return std::nullopt;
  if (prospect == WaitProspect::HasLasted) return findFailedCall(waiter, observed);
  if (!signs.empty()) {
    FailureBehindWait failure = explainSign(signs.front(), waiter, observed);
    failure.clause.clear();
    return failure;
  }
  const auto thrown = guessException(waiter, nullptr, observed);
  if (!thrown) return std::nullopt;
  return FailureBehindWait{
      {causeWith({"what was to end the wait failed with "}, *thrown, observed)},
      {"Mend that failure, and signal or unlock in a finally block."}};
}

std::optional<FailureBehindWait> findRetriedFailure(JavaThread sleeper,
                                                    const Observations& observed) {
  constexpr std::uint64_t kFewestTries = 3;
  const JavaStack stack = sleeper.stack();
  const auto place = userCodePlace(sleeper, stack);
  if (!place || actionOf(sleeper, stack).kind != ThreadAction::Kind::Sleeping) return std::nullopt;
  const auto thrown = onlyExceptionThrough(place->method, kFewestTries, UINT64_MAX, observed);
  if (!thrown) return std::nullopt;
  return FailureBehindWait{
      {causeWith({sleeper, " sleeps and tries again after each "}, *thrown, observed)},
      {"Mend that failure, and limit the tries in ", place->method, "."}};
}

}  // namespace jdump::analysis
