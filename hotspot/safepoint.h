#pragma once

#include <optional>

#include "hotspot/threads.h"

namespace jdump::hotspot {

/// None if the VM was running freely. The tables omit the safepoint's state, so this throws
/// unless libjvm's symbols are at hand or a collection had paused the VM.
std::optional<Safepoint> readSafepoint(const Threads& threads);

}  // namespace jdump::hotspot
