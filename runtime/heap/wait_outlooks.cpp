// Only a thread that can reach an object can signal it. So this marks what the static fields and
// the threads that can act lead to. A waiting thread joins those once its blocking object is
// marked, or a thread that it waits for has joined them. The threads that never join are abandoned.
#include "runtime/heap/wait_outlooks.h"

#include <algorithm>
#include <deque>

#include "javalib/jdk/concurrent/futures.h"
#include "javalib/known_methods.h"
#include "runtime/heap/heap_trace.h"
#include "runtime/heap/thread_fields.h"

namespace jdump::runtime {
namespace {

/// A record has a thread's id, whether it is abandoned, and a static field: its class's
/// java.lang.Class or 0, and its index among that class's fields.
constexpr std::size_t kRecordSize = 4;

bool isUntimed(JavaThread thread) {
  const ThreadState state = thread.state().valueOr(ThreadState());
  return state.has(ThreadState::BlockedOnMonitorEnter) ||
         (state.has(ThreadState::WaitingIndefinitely) && !state.has(ThreadState::Interrupted));
}

/// Whether no thread but the one that holds it can release what the wait is for.
bool needsOwner(const Dependency& wait) {
  using enum Dependency::Kind;
  const auto type = wait.object.javaClass();
  const bool isJdkLock = type && type->name().starts_with("java.util.concurrent.locks.Reentrant");
  return !wait.timed &&
         (wait.kind == Monitor || wait.kind == Join ||
          ((wait.kind == OwnableSynchronizer || wait.kind == ReadLock) && isJdkLock));
}

class WakeTrace {
 public:
  explicit WakeTrace(const HeapSource& source)
      : graph_(source.graph()),
        marks_(marksFor(graph_.bytes())),
        threads_(source.threads.index()) {}

  std::vector<std::uint64_t> run() {
    const std::vector<spi::Root>& roots = graph_.roots();
    for (const JavaThread thread : threads_.all()) {
      addThread(thread);
    }
    for (const spi::Root& root : roots) {
      if (root.thread) states_.at(*root.thread).roots.push_back({root.object, 0, root.isGuess});
    }
    for (const JavaThread thread : threads_.all()) {
      watchTasksThatCanBeCancelled(thread);
    }
    // The static fields come first, so that they are named wherever one is to blame.
    for (const bool ofClass : {true, false}) {
      for (const spi::Root& root : roots) {
        if (!root.thread && (root.kind == JavaRoot::Kind::Class) == ofClass &&
            !byObject_.contains(root.object))
          reach({root.object, 0, root.isGuess});
      }
      drain();
    }
    for (const Address object : graph_.weaklyHeld()) {
      reach({object, 0, true});
    }
    for (const JavaThread thread : threads_.all()) {
      if (!states_.at(thread).isAsleep) wake(thread);
    }
    drain();
    // Unreadable objects could only wake more threads, so they matter only if one looks abandoned.
    const auto isLeft = [](const auto& each) {
      return each.second.awaitsSignal && !each.second.canAct;
    };
    if (std::ranges::any_of(states_, isLeft)) requireWhole();
    return records();
  }

 private:
  struct Pending {
    Address object;
    std::uint32_t origin;
    /// A guessed root or a weak reference led to it, so it may be garbage that was overwritten.
    bool mayBeStale = false;
  };
  struct State {
    bool isAsleep = false;
    bool awaitsSignal = false;
    bool canAct = false;
    /// Another thread waits for the result of a task that this one is running.
    bool hasAwaitedTask = false;
    /// The index in origins_ of the static field that leads to its blocker, and to its Thread.
    std::uint32_t blockerOrigin = 0;
    std::uint32_t threadOrigin = 0;
    std::vector<Pending> roots;
    /// The threads that may go on when this one does.
    std::vector<JavaThread> followers;
  };
  struct Origin {
    Address mirror = 0;
    LabelId field = 0;
  };

  void addThread(JavaThread thread) {
    State& state = states_[thread];
    if (const auto object = thread.object()) {
      byObject_.emplace(object->address(), thread);
      watch(object->address());
    }
    // A carrier goes on only when its virtual thread does.
    if (const auto mounted = thread.mountedThread()) {
      state.isAsleep = true;
      states_[*mounted].followers.push_back(thread);
      return;
    }
    const std::vector<Dependency> waits = thread.briefDependencies();
    for (const Dependency& wait : waits) {
      if (wait.kind == Dependency::Kind::Future) states_[wait.on].hasAwaitedTask = true;
    }
    state.awaitsSignal = thread.awaitsSignal();
    const bool isLockedOut = isUntimed(thread) && !waits.empty() && thread.readerCrowd().empty() &&
                             std::ranges::all_of(waits, needsOwner);
    state.isAsleep = state.awaitsSignal || isLockedOut;
    if (!state.isAsleep) return;
    for (const Dependency& wait : waits) {
      if (wait.on.isNative()) state.isAsleep = false;
      if (!wait.on.isNative()) states_[wait.on].followers.push_back(thread);
    }
    if (thread.poolWait()) state.isAsleep = false;
    if (isLockedOut) {
      state.awaitsSignal = false;
      return;
    }
    const Address blocker = (*thread.blocker())->object.address();
    waiters_[blocker].push_back(thread);
    watch(blocker);
  }

  // A task may be meant to wait until it is cancelled, which interrupts it. One whose result is
  // awaited is meant to finish.
  void watchTasksThatCanBeCancelled(JavaThread thread) {
    const State& state = states_.at(thread);
    if (!state.awaitsSignal || state.hasAwaitedTask) return;
    for (const Pending& root : state.roots) {
      const auto runner = spi::probe([&] {
        const auto task = javalib::unfinishedTask({graph_.heap(), root.object});
        return task ? threads_.inField(*task, "runner") : std::nullopt;
      });
      if (runner != thread) continue;
      byTask_.emplace(root.object, thread);
      watch(root.object);
    }
  }

  void watch(Address object) {
    const HeapBytes::Place place = graph_.bytes().find(object);
    if (!place) spi::unavailable("the core lacks the object at {:#x}", object);
    marks_.groupOf(place.index).kept |= Marks::bitOf(place.index);
  }

  void wake(JavaThread thread) {
    if (!std::exchange(states_.at(thread).canAct, true)) woken_.push_back(thread);
  }

  /// A thread that ends also notifies those that wait on its Thread.
  void addRootsOf(JavaThread thread) {
    const State& state = states_.at(thread);
    std::ranges::for_each(state.followers, [&](JavaThread follower) { wake(follower); });
    for (const Pending& root : state.roots) {
      reach(root);
    }
    if (const auto object = thread.object()) scan({object->address(), 0}, true);
  }

  void reach(const Pending& item) {
    const Address object = item.object;
    const HeapBytes::Place place = graph_.bytes().find(object);
    if (!place || object % spi::kWordSize != 0) {
      reader_.refuse(object);
      noteUnreadable(item);
      return;
    }
    Marks::Group& group = marks_.groupOf(place.index);
    const std::uint64_t bit = Marks::bitOf(place.index);
    const bool isNew = (group.seen & bit) == 0;
    // What first seemed stale is read once more, since damage to it now counts.
    if (!isNew && (item.mayBeStale || (group.settled & bit) != 0)) return;
    group.seen |= bit;
    if (!item.mayBeStale) group.settled |= bit;
    pending_.push_back(item);
    if (isNew && (group.kept & bit) != 0) noteWatched(object, item.origin);
  }

  void noteWatched(Address object, std::uint32_t origin) {
    if (const auto thread = byObject_.find(object); thread != byObject_.end())
      states_.at(thread->second).threadOrigin = origin;
    if (const auto runner = byTask_.find(object); runner != byTask_.end()) wake(runner->second);
    const auto found = waiters_.find(object);
    for (const JavaThread waiter : found != waiters_.end() ? found->second : kNone) {
      states_.at(waiter).blockerOrigin = origin;
      wake(waiter);
    }
  }

  void scan(Pending item, bool byItsThread) {
    const GraphObject object = reader_.open(item.object);
    if (!object) return noteUnreadable(item);
    const bool isOthersThread = object.shape->role == javalib::HeapRole::Thread && !byItsThread &&
                                byObject_.contains(item.object);
    // Up to JDK 18 a group lists its threads, which would make every one of them known to all.
    const bool isGroup = object.shape->type->name() == "java.lang.ThreadGroup";
    for (std::uint32_t i = 0; i < object.edges; ++i) {
      const Edge edge = reader_.edge(object, i);
      if (needsHealing_)
        noteUnreadable(
            {item.object, 0, item.mayBeStale || edge.strength != ReferenceStrength::Strong});
      if (edge.target == 0) continue;
      const Label& label = graph_.label(edge.label);
      if ((isOthersThread && isPrivateToThread(label)) || (isGroup && label.name == "threads"))
        continue;
      const bool mayBeStale = item.mayBeStale || edge.strength != ReferenceStrength::Strong;
      if (label.kind == JavaReference::Kind::StaticField) {
        origins_.push_back({item.object, edge.label});
        reach({edge.target, static_cast<std::uint32_t>(origins_.size() - 1), mayBeStale});
      } else {
        reach({edge.target, item.origin, mayBeStale});
      }
    }
  }

  void drain() {
    while (!pending_.empty() || !woken_.empty()) {
      if (pending_.empty()) {
        const JavaThread thread = woken_.back();
        woken_.pop_back();
        addRootsOf(thread);
      } else {
        const Pending next = pending_.front();
        pending_.pop_front();
        scan(next, false);
      }
    }
  }

  void noteUnreadable(const Pending& item) {
    const Unreadable unreadable = reader_.takeUnreadable();
    if (!unreadable_ && unreadable.missing.first) unreadable_ = unreadable.missing.first->second;
    if (!unreadable_ && unreadable.corrupt.first && !item.mayBeStale)
      unreadable_ = unreadable.corrupt.first->second;
  }

  void requireWhole() {
    if (const auto problems = graph_.problems(); !problems.empty())
      throw spi::Failure(problems.front());
    if (unreadable_) throw spi::Failure(*unreadable_);
  }

  std::uint64_t indexOfField(const Origin& origin) const {
    const auto fields = graph_.heap().representedBy(origin.mirror)->declaredFields();
    return static_cast<std::uint64_t>(
        std::ranges::find(fields, graph_.label(origin.field).name, &spi::Field::name) -
        fields.begin());
  }

  std::vector<std::uint64_t> records() const {
    std::vector<std::uint64_t> numbers;
    for (const JavaThread thread : threads_.all()) {
      const State& state = states_.at(thread);
      const Origin& origin =
          origins_[state.awaitsSignal ? state.blockerOrigin : state.threadOrigin];
      if (!state.awaitsSignal && (origin.mirror == 0 || thread.isVirtual())) continue;
      numbers.insert(numbers.end(), {static_cast<std::uint64_t>(thread.id()),
                                     state.awaitsSignal && !state.canAct ? 1U : 0U, origin.mirror,
                                     origin.mirror != 0 ? indexOfField(origin) : 0});
    }
    return numbers;
  }

  static inline const std::vector<JavaThread> kNone;

  ObjectGraph& graph_;
  GraphReader reader_{graph_};
  /// Then to read a reference may fail too.
  bool needsHealing_ = graph_.format().needsHealing;
  /// Here `kept` means that the object is a Thread, or a thread's blocker or task, and `settled`
  /// that a certain path leads to it.
  Marks marks_;
  const javalib::ThreadIndex& threads_;
  std::unordered_map<JavaThread, State> states_;
  std::unordered_map<Address, JavaThread> byObject_;
  std::unordered_map<Address, JavaThread> byTask_;
  std::unordered_map<Address, std::vector<JavaThread>> waiters_;
  std::vector<Origin> origins_{Origin()};
  std::deque<Pending> pending_;
  std::vector<JavaThread> woken_;
  /// Why the first object that may hide a path could not be read.
  std::optional<Problem> unreadable_;
};

std::string nameOfStatic(const spi::Heap& heap, Address mirror, std::uint64_t index) {
  const spi::Class* type = heap.representedBy(mirror);
  if (type == nullptr || index >= type->declaredFields().size())
    spi::corrupt("the record of the waits is damaged");
  // One of the JDK's, such as its list of cleaners, says nothing of the program.
  if (javalib::traitsOf(type->name(), "").has(Trait::OfJdk)) return "";
  return type->name() + "." + type->declaredFields()[index].name;
}

}  // namespace

std::vector<std::uint64_t> traceWaits(const HeapSource& source) {
  if (!source.threads.problems().empty()) throw spi::Failure(source.threads.problems().front());
  try {
    return WakeTrace(source).run();
  } catch (const std::bad_alloc&) {
    throw spi::Failure(outOfMemory());
  }
}

std::vector<WaitOutlook> decodeOutlooks(const ThreadRegistry& threads,
                                        std::span<const std::uint64_t> numbers) {
  std::vector<WaitOutlook> outlooks;
  for (; numbers.size() >= kRecordSize; numbers = numbers.subspan(kRecordSize)) {
    const auto thread = threads.index().find(static_cast<std::int64_t>(numbers[0]));
    if (!thread) spi::corrupt("the record of the waits is damaged");
    outlooks.push_back(
        {*thread, numbers[1] != 0,
         numbers[2] != 0 ? nameOfStatic(threads.heap(), numbers[2], numbers[3]) : ""});
  }
  return outlooks;
}

}  // namespace jdump::runtime
