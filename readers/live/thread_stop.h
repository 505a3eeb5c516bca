#pragma once

#include <csignal>
#include <functional>
#include <map>

#include "readers/live/proc_files.h"
#include "spi/architecture.h"

namespace jdump::readers::live {

struct StoppedThread {
  TaskId id = 0;
  /// By the type of their note in a core. The general registers are always there.
  std::map<std::uint32_t, std::string> registerSets;
  Address stackPointer = 0;
};

/// A thread that is too deep in the kernel to stop, as on a dead file server, is left out. It
/// cannot return to its own code meanwhile.
using StoppedThreads = std::vector<StoppedThread>;

/// The watch command traces under this name. On this signal it lets go of its JVMs for a while.
constexpr const char* kWatcherName = "jdump-watch";
constexpr int kLetGoSignal = SIGURG;

/// For a thread that the caller traces. None if it has not stopped.
std::optional<StoppedThread> readStoppedThread(TaskId thread,
                                               const spi::Architecture& architecture);

/// Stops every thread, runs `work` on a thread of its own, and lets them go. Returns for how long
/// they were held. Throws if the process may not be traced.
std::chrono::nanoseconds whileStopped(TaskId process, const spi::Architecture& architecture,
                                      const std::function<void(StoppedThreads)>& work);

/// The registers of each thread at a moment of its own, for which only that thread is stopped.
StoppedThreads sampleThreads(TaskId process, const spi::Architecture& architecture);

}  // namespace jdump::readers::live
