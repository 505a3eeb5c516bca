#include "watch/stillness.h"

namespace jdump::watch {

namespace live = readers::live;

void Stillness::sample() {
  // A thread that is blocked on a monitor wakes now and then, but takes less than this.
  constexpr std::chrono::microseconds kLeastWork(300);
  constexpr std::chrono::milliseconds kMoreThanATick(20);
  constexpr int kQuietParts = 20;
  const Clock::time_point now = Clock::now();
  std::map<live::TaskId, Thread> threads;
  for (const live::TaskId id : live::listThreads(process_)) {
    Thread& thread = threads[id] = threads_[id];
    const auto time = live::cpuTimeOf(process_, id).value_or(thread.cpuTime);
    if (time - thread.cpuTime >= kLeastWork) thread.lastWork = now;
    if (time - thread.cpuTime >= kMoreThanATick) thread.patience = kPatience;
    thread.cpuTime = time;
  }
  threads_ = std::move(threads);
  const auto whole = live::cpuTimeOf(process_).value_or(cpuTime_);
  isQuiet_ =
      (whole - std::exchange(cpuTime_, whole)) * kQuietParts < now - std::exchange(sampled_, now);
}

bool Stillness::hasStoppedThread() const {
  return std::ranges::any_of(threads_,
                             [&](const auto& each) { return each.second.hasStopped(sampled_); });
}

void Stillness::noteLook() {
  constexpr Clock::duration kMostPatience = std::chrono::minutes(5);
  for (auto& [id, thread] : threads_) {
    thread.cpuTime = live::cpuTimeOf(process_, id).value_or(thread.cpuTime);
    if (!thread.hasStopped(sampled_)) continue;
    thread.lastWork.reset();
    thread.patience = std::min(2 * thread.patience, kMostPatience);
  }
}

}  // namespace jdump::watch
