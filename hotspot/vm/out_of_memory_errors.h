#pragma once

#include "hotspot/vm/vm.h"
#include "jdump/health.h"

namespace jdump::hotspot {

/// Counts the OutOfMemoryErrors that the VM has thrown, by what each was for. Needs libjvm's
/// symbols.
void countOutOfMemoryErrors(const Vm& vm, Health& health);

}  // namespace jdump::hotspot
