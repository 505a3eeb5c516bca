#pragma once

#include "hotspot/heap_walk.h"

namespace jdump::hotspot {

/// Visits each object that can be reached from a class or a thread. This needs no knowledge of
/// the heap's layout, so it serves every collector.
void traceHeap(const Threads& threads, const ObjectVisitor& visit);

}  // namespace jdump::hotspot
