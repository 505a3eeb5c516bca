#pragma once

#include <span>

#include "j9/objects/object_heap.h"
#include "jdump/heap.h"

namespace jdump::j9 {

/// Counts every object, dead ones too. `threads` are the J9VMThreads. Throws under a policy whose
/// heap cannot be walked.
Histogram countObjects(const Vm& vm, const ObjectHeap& heap, std::span<const Address> threads);

}  // namespace jdump::j9
