#pragma once

#include "heap/heap_index.h"
#include "spi/jvm.h"

namespace jdump::runtime {

/// What lies outside the heap is measured even if the heap cannot be traced. What cannot be read is
/// among the result's problems.
MemoryUse measureMemory(const spi::Process& process, spi::Jvm& jvm, heap::HeapIndex& index);

}  // namespace jdump::runtime
