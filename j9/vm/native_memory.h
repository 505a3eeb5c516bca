#pragma once

#include "j9/vm/vm.h"
#include "spi/jvm.h"

namespace jdump::j9 {

/// See spi::Jvm::nativeMemory.
spi::VmMemory readNativeMemory(const Vm& vm, spi::Gaps& gaps);
/// See spi::Jvm::memoryLimit.
std::optional<MemoryLimit> readMemoryLimit(const Vm& vm);

}  // namespace jdump::j9
