#include "jdump/thread_state.h"

#include <array>
#include <utility>

namespace jdump {

std::vector<std::string_view> ThreadState::names() const {
  static constexpr std::array<std::pair<Bit, std::string_view>, 16> kNames{{
      {Alive, "ALIVE"},
      {Terminated, "TERMINATED"},
      {Runnable, "RUNNABLE"},
      {WaitingIndefinitely, "WAITING_INDEFINITELY"},
      {WaitingWithTimeout, "WAITING_WITH_TIMEOUT"},
      {Sleeping, "SLEEPING"},
      {Waiting, "WAITING"},
      {InObjectWait, "IN_OBJECT_WAIT"},
      {Parked, "PARKED"},
      {BlockedOnMonitorEnter, "BLOCKED_ON_MONITOR_ENTER"},
      {Suspended, "SUSPENDED"},
      {Interrupted, "INTERRUPTED"},
      {InNative, "IN_NATIVE"},
      {Vendor1, "VENDOR_1"},
      {Vendor2, "VENDOR_2"},
      {Vendor3, "VENDOR_3"},
  }};
  std::vector<std::string_view> names;
  for (const auto& [bit, name] : kNames) {
    if (has(bit)) names.push_back(name);
  }
  return names;
}

std::string_view ThreadState::javaName() const {
  if (has(Terminated)) return "TERMINATED";
  if (!has(Alive)) return "NEW";
  if (has(BlockedOnMonitorEnter)) return "BLOCKED";
  if (has(WaitingWithTimeout)) return "TIMED_WAITING";
  if (has(Waiting)) return "WAITING";
  return "RUNNABLE";
}

}  // namespace jdump
