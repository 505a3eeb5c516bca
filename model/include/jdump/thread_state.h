#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace jdump {

/// A thread's state as the bit vector of JVMTI's GetThreadState.
class ThreadState final {
 public:
  enum Bit : std::uint32_t {
    Alive = 0x1,
    Terminated = 0x2,
    Runnable = 0x4,
    WaitingIndefinitely = 0x10,
    WaitingWithTimeout = 0x20,
    Sleeping = 0x40,
    Waiting = 0x80,
    InObjectWait = 0x100,
    Parked = 0x200,
    BlockedOnMonitorEnter = 0x400,
    Suspended = 0x100000,
    Interrupted = 0x200000,
    InNative = 0x400000,
    Vendor1 = 0x10000000,
    Vendor2 = 0x20000000,
    Vendor3 = 0x40000000,
  };

  constexpr explicit ThreadState(std::uint32_t bits = 0) : bits_(bits) {}

  constexpr std::uint32_t bits() const { return bits_; }
  constexpr bool has(Bit bit) const { return (bits_ & bit) != 0; }
  constexpr ThreadState with(Bit bit, bool when = true) const {
    return ThreadState(when ? bits_ | bit : bits_);
  }

  /// JVMTI's names of the set bits, lowest first, such as "ALIVE".
  std::vector<std::string_view> names() const;
  /// The name of the matching java.lang.Thread.State, such as "TIMED_WAITING".
  std::string_view javaName() const;

  friend constexpr bool operator==(ThreadState, ThreadState) = default;

 private:
  std::uint32_t bits_;
};

}  // namespace jdump
