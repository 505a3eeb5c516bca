#pragma once

#include <cstdint>

#include "jdump/thread_state.h"

// A J9VMThread's publicFlags, which javacores print as a number and so cannot change.
namespace jdump::j9 {

constexpr std::uint64_t kHasVmAccess = 0x20;

/// The state as far as the flags tell. A thread that has been notified still has the flags of its
/// wait.
constexpr ThreadState stateOfFlags(std::uint64_t flags) {
  using enum ThreadState::Bit;
  const auto has = [&](std::uint64_t flag) { return (flags & flag) != 0; };
  const ThreadState alive = ThreadState(Alive).with(Suspended, has(0x4));
  const ThreadState waiting = alive.with(Waiting);
  const ThreadState::Bit duration = has(0x80000) ? WaitingWithTimeout : WaitingIndefinitely;
  if (has(0x200)) return alive.with(BlockedOnMonitorEnter);
  if (has(0x100)) return waiting.with(InObjectWait).with(duration);
  if (has(0x20000)) return waiting.with(Parked).with(duration);
  return has(0x400) ? waiting.with(Sleeping).with(WaitingWithTimeout) : alive.with(Runnable);
}

/// The state of a waiting thread once it has been notified and wants its monitor back.
constexpr ThreadState reentering(ThreadState waiting) {
  using enum ThreadState::Bit;
  return ThreadState(Alive | BlockedOnMonitorEnter).with(Suspended, waiting.has(Suspended));
}

}  // namespace jdump::j9
