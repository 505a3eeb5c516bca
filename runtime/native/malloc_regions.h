#pragma once

#include "runtime/native/resident_pages.h"

// The memory that glibc's malloc() has mapped. No table describes it, and the C library has no
// symbols for it, so it is known by its shape.
namespace jdump::runtime {

struct MallocRegion {
  enum class Kind {
    MainHeap,   ///< It ends at the program break.
    ArenaHeap,  ///< One of the heaps of another arena.
    Mapped,     ///< One large block.
  };

  Kind kind;
  spi::AddressRange range;
  /// For an ArenaHeap.
  Address arena = 0;
};

/// Those in the ranges, in order. Without `resident` only the likeliest places are tried, which
/// misses a block that Linux has merged with the mapping before it. Empty under another malloc().
std::vector<MallocRegion> findMallocRegions(const spi::Process& process,
                                            std::span<const spi::AddressRange> ranges,
                                            const ResidentPages* resident);

/// An arena's heaps are aligned to this, which is the most that each can have.
constexpr Address kLargestMallocHeap = 64 << 20;

}  // namespace jdump::runtime
