#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "analysis/crash/crash_signature.h"
#include "analysis/findings/description.h"
#include "analysis/threads/activity.h"
#include "jdump/java_thread.h"
#include "jdump/memory.h"
#include "jdump/tasks.h"

namespace jdump::analysis {

struct FindingKind;

// Names of kinds, as in JSON. The last three are of no finding.
constexpr std::string_view kCrash = "crash";
constexpr std::string_view kException = "exception";
constexpr std::string_view kStuck = "stuck";
constexpr std::string_view kExternal = "external";
constexpr std::string_view kNothing = "none";
/// For an incident with no crash and no finding that could hide one. It takes the place of
/// kNothing.
constexpr std::string_view kIncomplete = "incomplete";

/// One thread's wait for another.
struct Edge {
  JavaThread from;
  Dependency dependency;
  std::optional<JavaLocation> waitsAt;
  /// Where the other thread took a monitor, or is initialising a class.
  std::optional<JavaLocation> takenAt;
  /// The function that wants a native mutex.
  std::optional<NativeFrame> waitsIn;
  /// The application's own frame, if the thread waits in a library.
  std::optional<JavaLocation> calledAt = {};
};

Edge edgeOf(JavaThread thread, const Dependency& dependency);

struct FullPool {
  PoolWait::Kind kind;
  JavaObject object;
  std::vector<JavaThread> occupants;
  /// The threads in the cycle that wait for it.
  std::vector<JavaThread> waiters;
};

/// Threads that wait for each other. Reports draw it from the finding's edges.
struct Cycle {
  /// The full pools that the cycle passes through.
  std::vector<FullPool> pools;
  bool canTimeOut;
  /// Whether each thread tries again at once when its wait times out, and so lets go of nothing.
  /// None if the dump does not show that.
  std::optional<bool> isRetried = {};
  /// The few that a report spells out, each with the place where it waits.
  std::vector<std::pair<JavaThread, std::optional<JavaLocation>>> shown = {};
};

/// The next step for a finding that a healthy program may show for a moment.
constexpr std::string_view kOneInstant =
    "A dump is one instant: compare it with a later one to see whether this lasts.";

/// A finding that is no cycle and no event. It brings its own text and JSON.
struct Explanation {
  /// What is wrong, to follow the title on one line.
  Sentence summary;
  Sentence evidence;
  /// The key that only this kind of finding has in JSON, with its value.
  DataField data;
  /// Where the finding's threads are.
  std::vector<ThreadsAtPlace> places = {};
  /// The summary says what they are doing, which their places need not repeat.
  bool namesAction = false;
  /// The other threads of which the evidence speaks last.
  std::vector<ThreadsAtPlace> others = {};
  /// What the user can do to learn more.
  std::string_view nextStep = {};
  /// Who holds the memory that it is about. Their amounts are bytes, unless they count classes.
  std::vector<Holder> holders = {};
  bool countsClasses = false;
  /// More lines, which come before the evidence.
  std::vector<Sentence> details = {};
};

/// What ended the process, or made the VM write the dump. Dump::crash() or trigger() has the facts.
struct Event {
  Signature signature;
  /// For an exception, the application's newest frame.
  std::optional<JavaLocation> place = {};
  /// For a crash, its cause in a few words. Empty if that is not known.
  Sentence gist = {};
};

/// One step from a finding towards why it came about.
struct Cause {
  Sentence what;
  /// If false, the dump shows the fact, and only suggests that it matters.
  bool isCertain = false;
};

/// Tasks of one class in the queue of a pool.
struct QueuedTasks {
  JavaClass type;
  std::size_t count = 0;
};

/// What becomes of a finding.
enum class Course {
  Permanent,  ///< It cannot pass by itself.
  Persists,   ///< It is in every dump, and its threads did not get past it.
  Recurs,     ///< It is in every dump, but its threads move.
  New,        ///< It is in the last dump, and was not always.
  Passed,
  Unknown,  ///< The dumps cannot show whether it lasts.
};

struct SecondLook {
  Course course;
  std::chrono::nanoseconds after;
  /// By the finding's threads, in that time.
  std::uint64_t finishedTasks = 0;
};

struct Finding {
  /// Each of these three is null if the finding has another form.
  const Event* event() const { return std::get_if<Event>(&form); }
  const Cycle* cycle() const { return std::get_if<Cycle>(&form); }
  const Explanation* explanation() const { return std::get_if<Explanation>(&form); }
  std::span<const FullPool> pools() const {
    return cycle() != nullptr ? std::span(cycle()->pools) : std::span<const FullPool>();
  }
  /// A cycle of threads alone that no timeout ends, which is what jstack means by the word.
  bool isDeadlock() const {
    return cycle() != nullptr && cycle()->pools.empty() && !cycle()->canTimeOut;
  }
  /// It cannot pass by itself, so one dump is enough to prove it.
  bool isPermanent() const;
  /// A healthy program may show it for a moment.
  bool mayPass() const;
  Course course() const;
  std::string signature() const;
  EarlierSignatures earlierSignatures() const;
  /// For how long none of its threads has run, if the dump records that.
  std::optional<std::chrono::milliseconds> sinceLastRun() const;

  /// The threads that cause it.
  std::vector<JavaThread> threads;
  /// What tells this bug from others of its kind, such as stableName() of its threads' places.
  std::set<std::string> signatureNames;
  std::variant<Cycle, Explanation, Event> form;
  /// The threads that cannot go on because of it.
  std::vector<JavaThread> blocked = {};
  std::vector<Edge> edges = {};
  /// Threads besides its own that must move for it to end, such as the users of a pool.
  std::vector<JavaThread> heldUpBy = {};
  /// The memory for lack of which it came about, and the memory of which it says where that went. A
  /// finding that accounts for what another is short of is that one's cause.
  std::optional<MemoryArea::Kind> shortOf = {};
  std::optional<MemoryArea::Kind> accountsFor = {};
  /// The first of what waits for its threads' pool, the commonest first.
  std::vector<QueuedTasks> queued = {};
  /// What must run before the CompletableFuture that its threads await is complete.
  std::vector<PendingStage> stages = {};
  std::vector<Cause> causes = {};
  /// The stack of an error that it has led to, which no thread has any more.
  std::vector<JavaLocation> errorStack = {};
  /// What to change, or to look at.
  Sentence next = {};
  /// It rests on a guess, so it is not permanent though its kind is.
  bool isLikely = false;
  /// The one dump shows that it is no matter of a moment.
  bool hasLasted = false;
  /// Set by findAll().
  const FindingKind* kind = nullptr;
  /// What a later dump showed.
  std::optional<SecondLook> secondLook = {};
};

}  // namespace jdump::analysis
