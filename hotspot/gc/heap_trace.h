#pragma once

#include <functional>

#include "hotspot/gc/heap_context.h"

namespace jdump::hotspot {

using ObjectVisitor = std::function<void(Address object, const Klass& klass)>;

/// Visits each object that can be reached from a class or a thread. This needs no knowledge of
/// the heap's layout, so it serves every collector. Returns why some could not be read.
std::optional<Problem> traceHeap(const HeapContext& context, const ObjectVisitor& visit);

}  // namespace jdump::hotspot
