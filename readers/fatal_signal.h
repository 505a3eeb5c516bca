#pragma once

#include <optional>

#include "readers/core_notes.h"
#include "spi/process.h"

namespace jdump::readers {

/// The signal that began the end of the process. A JVM's handler calls abort(), so that is often
/// not `last`, which the core records, but the one whose handler is on the dying thread's stack.
std::optional<FatalSignal> findFatalSignal(const spi::Process& process, const SignalInfo& last);

}  // namespace jdump::readers
