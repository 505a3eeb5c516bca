#pragma once

#include "hotspot/threads.h"
#include "jdump/heap.h"

namespace jdump::hotspot {

/// Of all objects where the heap can be walked, and otherwise of the reachable ones.
Histogram countObjects(const Threads& threads);

}  // namespace jdump::hotspot
