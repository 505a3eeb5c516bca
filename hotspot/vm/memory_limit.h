#pragma once

#include "hotspot/vm/vm.h"
#include "jdump/native_memory.h"

namespace jdump::hotspot {

/// See spi::Jvm::memoryLimit.
std::optional<MemoryLimit> readMemoryLimit(const Vm& vm);

}  // namespace jdump::hotspot
