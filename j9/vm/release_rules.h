#pragma once

#include <cstdint>

#include "jdump/result.h"

// What the DDR blob omits, on any processor.
namespace jdump::j9::rules {

/// J9RAS has to be read before there is a blob.
constexpr Address kBlobInRas = 24;
constexpr Address kVmInRas = 88;
constexpr std::uint32_t kFirstRasWithBlob = 0x30000;

constexpr std::uint64_t kClassEyecatcher = 0x99669966;
/// Classes and threads are aligned, so that headers and lock words have room for flags.
constexpr std::uint64_t kFlagBits = 0xff;
/// The bits of a header that make it a hole in the heap. A hole records its size, unless both bits
/// are set.
constexpr std::uint64_t kHole = 1;
constexpr std::uint64_t kSingleSlotHole = 3;
constexpr std::uint64_t kSmallestObject = 16;
/// With this bit of its header, an object's first word is the address of its copy. With kHole too,
/// a concurrent scavenge has left the object where it is.
constexpr std::uint64_t kForwarded = 4;
/// The `vmState` of a thread that compacts the heap.
constexpr std::uint64_t kCompactionTask = 0x20004;

/// From Java 24, the owner of a monitor that an unmounted virtual thread holds.
constexpr Address kDetachedOwner = 1;

/// The JIT's table has a bucket for each 512 bytes of code.
constexpr unsigned kBucketShift = 9;

constexpr std::uint32_t kMapHasInternalPointers = 0x80000000;
constexpr std::int64_t kReturnTableSize = 9;

}  // namespace jdump::j9::rules
