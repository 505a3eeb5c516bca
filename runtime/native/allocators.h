#pragma once

#include "jdump/native_memory.h"
#include "runtime/native/malloc_chunks.h"

// What each malloc() has in use, and has freed without giving it back.
namespace jdump::runtime {

Allocator summarizeGlibc(const MallocChunks& chunks, const ResidentPages& resident);
/// Of release 5.3. `ranges` have all of its memory. Throws if its records are not found.
Allocator summarizeJemalloc(const spi::Process& process, std::span<const spi::AddressRange> ranges,
                            const ResidentPages& resident);
/// Of gperftools. Throws if its counts are not found.
Allocator summarizeTcmalloc(const spi::Process& process, const spi::Module& library);

}  // namespace jdump::runtime
