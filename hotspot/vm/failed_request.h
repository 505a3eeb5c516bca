#pragma once

#include "hotspot/vm/vm.h"
#include "jdump/crash.h"

namespace jdump::hotspot {

/// If the VM died for want of heap, adds the size of the object that it could not make. Does not
/// throw.
void noteFailedRequest(const Vm& vm, Crash& crash);

}  // namespace jdump::hotspot
