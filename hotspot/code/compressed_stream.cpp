#include "hotspot/code/compressed_stream.h"

namespace jdump::hotspot {

// Digits in base 64, lowest first. A byte from 192 up says that another follows, five at most.
std::uint32_t CompressedStream::unsignedInt() {
  constexpr std::uint32_t kContinues = 192;
  constexpr unsigned kLastShift = 24;
  std::uint32_t value = 0;
  for (unsigned shift = 0;; shift += 6) {
    const std::uint32_t digit = byte();
    if (digit < excluded_) spi::corrupt("a compressed integer at {:#x} is broken", position_ - 1);
    value += (digit - excluded_) << shift;
    if (digit < kContinues || shift == kLastShift) return value;
  }
}

std::int32_t CompressedStream::signedInt() {
  const std::uint32_t zigzag = unsignedInt();
  return static_cast<std::int32_t>((zigzag & 1) != 0 ? ~(zigzag >> 1) : zigzag >> 1);
}

}  // namespace jdump::hotspot
