#pragma once

#include "heap/heap_trace.h"
#include "spi/vm_threads.h"

namespace jdump::heap {

/// None if the heap has no pool of buffers.
std::optional<BufferPools> findBufferPools(const HeapTrace& trace, const spi::VmThreads& vm);

}  // namespace jdump::heap
