#pragma once

#include <span>
#include <vector>

#include "j9/objects/object_heap.h"
#include "spi/jvm.h"

namespace jdump::j9 {

/// See spi::Jvm::findLocks. `threads` are the J9VMThreads.
std::vector<Address> findLocks(const Vm& vm, const ObjectHeap& heap,
                               std::span<const Address> threads,
                               const spi::Jvm::LockTest& isWanted);

}  // namespace jdump::j9
