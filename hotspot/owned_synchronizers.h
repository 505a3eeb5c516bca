#pragma once

#include <vector>

#include "hotspot/threads.h"

namespace jdump::hotspot {

/// Every java.util.concurrent lock in the heap that a live thread owns, by address.
std::vector<OwnedSynchronizer> findOwnedSynchronizers(const Threads& threads);

}  // namespace jdump::hotspot
