#pragma once

#include "runtime/heap/heap_source.h"

namespace jdump::runtime {

/// Throws only for a slim core, or a capture without its heap. What cannot be read becomes one of
/// the problems.
MemoryUse measureMemory(const HeapSource& source);

}  // namespace jdump::runtime
