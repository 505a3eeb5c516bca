#pragma once

#include <ostream>

#include "readers/live/live_process.h"

namespace jdump::readers::live {

/// Writes an ordinary core, with holes for the pages that are zeros, so `out` must be able to seek.
/// Returns for how long the process was stopped.
std::chrono::nanoseconds writeWholeCore(LiveProcess& process, std::ostream& out);

}  // namespace jdump::readers::live
