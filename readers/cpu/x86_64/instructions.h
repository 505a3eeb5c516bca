#pragma once

#include "readers/cpu/simulated_cpu.h"

namespace jdump::readers::x86_64 {

/// See Simulate.
Flow simulate(SimulatedCpu& cpu);

}  // namespace jdump::readers::x86_64
