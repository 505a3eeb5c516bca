#pragma once

#include "hotspot/gc/collector.h"
#include "hotspot/vm/vm.h"

namespace jdump::hotspot {

/// Does not throw: what cannot be read is left out.
RuntimeDescription describeVm(const Vm& vm, const Collector& collector);

}  // namespace jdump::hotspot
