#pragma once

#include <algorithm>
#include <chrono>
#include <ctime>

namespace jdump::watch {

using Clock = std::chrono::steady_clock;

inline Clock::duration cpuTimeOn(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// Keeps a kind of work to a share of the time, after a first burst.
class Budget {
 public:
  /// The work may take one part in `parts`.
  Budget(Clock::duration burst, int parts) : burst_(burst), parts_(parts) {}

  void spend(Clock::duration cost) { paidAt_ = std::max(paidAt_, Clock::now()) + cost * parts_; }
  bool hasSome() const { return debt() < burst_; }
  bool hasHalf() const { return debt() < burst_ / 2; }

 private:
  Clock::duration debt() const { return (paidAt_ - Clock::now()) / parts_; }

  Clock::duration burst_;
  int parts_;
  Clock::time_point paidAt_;
};

}  // namespace jdump::watch
