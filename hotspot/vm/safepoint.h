#pragma once

#include <optional>

#include "hotspot/gc/collector.h"
#include "hotspot/threads/thread_structs.h"
#include "spi/jvm.h"

namespace jdump::hotspot {

/// None if the VM was running freely. The tables omit the safepoint's state, so this throws
/// unless libjvm's symbols are at hand or a collection had paused the VM.
std::optional<spi::VmSafepoint> readSafepoint(const Vm& vm, const Collector& collector,
                                              const ThreadStructs& threads);

}  // namespace jdump::hotspot
