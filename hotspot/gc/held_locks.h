#pragma once

#include <vector>

#include "hotspot/gc/heap_context.h"
#include "spi/jvm.h"

namespace jdump::hotspot {

/// See spi::Jvm::findLocks.
std::vector<Address> findLocks(const HeapContext& context, const spi::Jvm::LockTest& isWanted);

}  // namespace jdump::hotspot
