#pragma once

#include <span>
#include <vector>

#include "jdump/memory.h"
#include "spi/process.h"

namespace jdump::runtime {

/// Estimates of a process's private memory. No two overlap.
struct PrivateMemory {
  /// The pages of stacks that are not all zeros.
  MemoryArea stacks{MemoryArea::Kind::Stacks, 0, {}, true, 0};
  /// What glibc's malloc() has taken from the system, whether it is in use or free.
  MemoryArea malloc{MemoryArea::Kind::Malloc, 0, {}, true, 0};
  /// The other pages that are not all zeros.
  MemoryArea other{MemoryArea::Kind::Other, 0, {}, true};
  /// The bytes of the direct buffers that lie outside glibc's blocks, as under another malloc().
  /// They are not part of `other`.
  std::uint64_t buffersElsewhere = 0;
};

/// `leftOut` is what the VM has measured itself, and `buffers` are the direct buffers.
PrivateMemory measurePrivateMemory(const spi::Process& process,
                                   std::vector<spi::AddressRange> leftOut,
                                   std::vector<spi::AddressRange> buffers,
                                   std::span<const JavaThread> threads);

}  // namespace jdump::runtime
