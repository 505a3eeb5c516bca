#pragma once

#include "jdump/native_memory.h"
#include "spi/vm_threads.h"

// Netty's pooled buffers, under any name that shading has given them.
namespace jdump::javalib {

bool isPartOfBufferPool(const spi::Class& type);
/// `objects` are all the reachable ones of such classes, and `classes` all that are loaded. None if
/// there is no pool.
std::optional<BufferPools> readBufferPools(const spi::Heap& heap, const spi::VmThreads& vm,
                                           std::span<const Address> objects,
                                           std::span<const spi::Class* const> classes);

}  // namespace jdump::javalib
