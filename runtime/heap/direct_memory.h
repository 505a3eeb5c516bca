#pragma once

#include "runtime/heap/heap_source.h"

namespace jdump::runtime {

/// Adds what the JDK has counted of its direct buffers, and whether it has refused one. Does not
/// throw.
void addDirectMemory(const HeapSource& source, Health& health);

}  // namespace jdump::runtime
