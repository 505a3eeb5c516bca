#pragma once

#include <cstdint>

#include "spi/memory.h"

namespace jdump::hotspot {

/// HotSpot's variable-length integers (UNSIGNED5), as in debug information and line tables.
class CompressedStream {
 public:
  CompressedStream(const spi::Memory& memory, Address position, bool excludesZero)
      : memory_(memory), position_(position), excluded_(excludesZero ? 1 : 0) {}

  std::uint8_t byte() { return memory_.u8(position_++); }
  std::uint32_t unsignedInt();
  std::int32_t signedInt();

 private:
  const spi::Memory& memory_;
  Address position_;
  std::uint32_t excluded_;
};

}  // namespace jdump::hotspot
