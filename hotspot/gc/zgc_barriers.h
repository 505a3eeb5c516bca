#pragma once

#include "hotspot/gc/barriers.h"

namespace jdump::hotspot {

/// JDK 11 to 23: the colour is in the high bits, and the heap is mapped once for each colour.
std::unique_ptr<Barriers> singleGenerationZBarriers(const Vm& vm, const Collector& collector);
/// From JDK 21: the colour is in the low bits, and references in stacks and code have none.
std::unique_ptr<Barriers> generationalZBarriers(const Vm& vm, const Collector& collector);

}  // namespace jdump::hotspot
