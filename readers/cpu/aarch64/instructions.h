#pragma once

#include "readers/cpu/simulated_cpu.h"

namespace jdump::readers::aarch64 {

/// See Simulate.
Flow simulate(SimulatedCpu& cpu);

}  // namespace jdump::readers::aarch64
