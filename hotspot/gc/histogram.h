#pragma once

#include "hotspot/gc/heap_context.h"
#include "jdump/heap.h"

namespace jdump::hotspot {

/// Counts all objects where the heap can be walked, and otherwise the reachable ones.
Histogram countObjects(const HeapContext& context);

}  // namespace jdump::hotspot
