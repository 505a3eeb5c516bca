#pragma once

#include "hotspot/objects/object_heap.h"

// The roots that native code and the VM keep outside frames. Neither function throws.
namespace jdump::hotspot {

void addGlobalHandles(const Vm& vm, const ObjectHeap& heap, spi::RootList& out);
/// Those of a JavaThread's newest native call, and its pending exception.
void addThreadHandles(const Vm& vm, const ObjectHeap& heap, Address thread, spi::RootList& out);

}  // namespace jdump::hotspot
