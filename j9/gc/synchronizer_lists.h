#pragma once

#include <span>
#include <vector>

#include "j9/objects/object_heap.h"

namespace jdump::j9 {

/// See spi::Jvm::listedLocks. `threads` are the J9VMThreads.
std::optional<std::vector<Address>> listLocks(const Vm& vm, const ObjectHeap& heap,
                                              std::span<const Address> threads);

}  // namespace jdump::j9
