#pragma once

#include <ostream>

#include "readers/live/live_process.h"

namespace jdump::readers::live {

/// Throws, with the system's reason, if a write has failed. Only errno has that, so call it at
/// once.
void requireWritten(const std::ostream& out);

/// Writes an ordinary core, with holes for the pages that are zeros, so `out` must be able to seek.
/// Returns for how long the process was stopped.
std::chrono::nanoseconds writeWholeCore(LiveProcess& process, std::ostream& out);

}  // namespace jdump::readers::live
