#include "spi/os_threads.h"

#include <linux/futex.h>

#include <algorithm>

#include "spi/native_stack.h"

namespace jdump::spi {
namespace {

class NativeThread final : public backend::Thread {
 public:
  NativeThread(const Process& process, const ImageThread& thread, std::int64_t id, std::string name)
      : process_(process), thread_(thread) {
    facts_.id = id;
    facts_.name = std::move(name);
    facts_.isNative = true;
    facts_.osThreadId = thread.id;
    facts_.imageThread = &thread;
  }

  const backend::ThreadFacts& facts() const override { return facts_; }
  Result<std::optional<Blocker>> blocker() const override { return {std::nullopt}; }
  bool isBlockedInSignalHandler() const override {
    return process_.threads.isBlockedInSignalHandler(&thread_);
  }

  JavaStack stack(StackDetail detail) const override {
    JavaStack stack;
    const auto never = [](Address /*pc*/) { return false; };
    if (detail.nativeFrames) addNativeFrames(process_, process_.topFrame(thread_), never, stack);
    if (detail.nativeFrames && stack.nativeFrames.back().callerUnknown)
      stack.end = StackEnd::Unreadable;
    return stack;
  }

  std::vector<Dependency> dependencies() const override {
    std::vector<Dependency> waits;
    process_.threads.addMutexWait(&thread_, waits);
    return waits;
  }

 private:
  const Process& process_;
  const ImageThread& thread_;
  backend::ThreadFacts facts_;
};

}  // namespace

void OsThreads::enrol(std::span<const JavaThread> javaThreads, const Namer& nameOf) {
  std::int64_t lowestId = 0;
  for (const JavaThread thread : javaThreads) {
    if (thread.osThreadId()) byId_.emplace(*thread.osThreadId(), thread);
    lowestId = std::min(lowestId, thread.id());
  }
  std::vector<const ImageThread*> others;
  for (const ImageThread& thread : process_.facts().threads) {
    if (!byId_.contains(thread.id)) others.push_back(&thread);
  }
  std::sort(others.begin(), others.end(),
            [](const auto* a, const auto* b) { return a->id < b->id; });
  for (const ImageThread* thread : others) {
    std::string name = nameOf(*thread).value_or(fmt::format("<native thread {}>", thread->id));
    native_.push_back(
        std::make_unique<NativeThread>(process_, *thread, --lowestId, std::move(name)));
    byId_.emplace(thread->id, handles_.emplace_back(*native_.back()));
  }
}

std::optional<JavaThread> OsThreads::running(std::int32_t id) const {
  const auto found = byId_.find(id);
  if (found == byId_.end()) return std::nullopt;
  return found->second.mountedThread().value_or(found->second);
}

// In 32-bit words, a pthread_mutex_t is the futex, a count, the owner, the users and the kind.
// glibc's private locks, conditions and semaphores wait on futexes too, and have no such words.
std::optional<Dependency> OsThreads::mutexWait(const ImageThread& thread) const {
  constexpr std::uint32_t kContended = 2;
  constexpr std::uint32_t kMostKinds = 1 << 10;
  constexpr std::uint32_t kRobust = 16;
  const Architecture& architecture = process_.architecture();
  const auto call = architecture.systemCall(thread);
  if (!call || call->number != architecture.futexCall) return std::nullopt;
  const auto [mutex, operation, expected, timeout] = call->arguments;
  const auto word = [&, at = mutex](Address index) {
    return process_.memory().tryUnsigned(at + 4 * index, 4).value_or(0);
  };
  const std::uint64_t command = operation & (FUTEX_PRIVATE_FLAG - 1);
  const bool inherits = command == FUTEX_LOCK_PI || command == FUTEX_LOCK_PI2;
  const bool waits = (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET) &&
                     word(0) == static_cast<std::uint32_t>(expected);
  const bool namesOwner = inherits || (word(4) & kRobust) != 0;
  const bool isHeld = namesOwner ? (word(0) & FUTEX_TID_MASK) == word(2) : word(0) == kContended;
  if (!(inherits || waits) || !isHeld || word(3) == 0 || word(4) >= kMostKinds) return std::nullopt;
  const auto owner = running(static_cast<std::int32_t>(word(2)));
  if (!owner) return std::nullopt;
  return Dependency{Dependency::Kind::NativeMutex, *owner, {mutex, nullptr, nullptr}, timeout != 0};
}

void OsThreads::addMutexWait(const ImageThread* thread, std::vector<Dependency>& waits) const {
  if (const auto wait = thread != nullptr ? mutexWait(*thread) : std::nullopt)
    waits.push_back(*wait);
}

bool OsThreads::isBlockedInSignalHandler(const ImageThread* thread) const {
  if (thread == nullptr || process_.wasForked() || !process_.architecture().systemCall(*thread))
    return false;
  const std::vector<MachineState> states = topStates(process_, *thread);
  return std::any_of(states.begin() + 1, states.end(),
                     [](const MachineState& state) { return state.interrupted; });
}

}  // namespace jdump::spi
