#pragma once

#include <map>

#include "readers/live/proc_files.h"
#include "watch/budget.h"

namespace jdump::watch {

/// Tells from the CPU times in /proc when a thread has stopped working.
class Stillness {
 public:
  explicit Stillness(readers::live::TaskId process) : process_(process) {}

  void sample();
  /// Whether a thread has worked since it was last looked at, and has now been still for a while.
  bool hasStoppedThread() const;
  /// Whether the whole process took next to no CPU time between the last two samples.
  bool isQuiet() const { return isQuiet_; }
  /// Call it after a capture, which wakes every thread.
  void noteLook();

 private:
  static constexpr Clock::duration kPatience = std::chrono::seconds(8);

  struct Thread {
    bool hasStopped(Clock::time_point now) const { return lastWork && now - *lastWork >= patience; }

    std::chrono::microseconds cpuTime{};
    /// None if it has been looked at since.
    std::optional<Clock::time_point> lastWork = Clock::now();
    /// It grows for a thread that only ticks now and then.
    Clock::duration patience = kPatience;
  };

  readers::live::TaskId process_;
  std::map<readers::live::TaskId, Thread> threads_;
  Clock::time_point sampled_ = Clock::now();
  std::chrono::microseconds cpuTime_{};
  bool isQuiet_ = false;
};

}  // namespace jdump::watch
