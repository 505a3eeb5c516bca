#pragma once

#include <vector>

#include "javalib/jdk/thread_index.h"
#include "spi/jvm.h"

namespace jdump::runtime {

/// Every java.util.concurrent lock in the heap that a live thread owns, by address.
std::vector<OwnedSynchronizer> findHeldLocks(const spi::Process& process, const spi::Jvm& jvm,
                                             const javalib::ThreadIndex& threads);

}  // namespace jdump::runtime
