#pragma once

#include <cstring>
#include <string>

#include "spi/memory.h"

namespace jdump::test {

/// One stretch of memory, with nothing around it.
class BytesMemory final : public spi::Memory {
 public:
  BytesMemory(Address base, std::string bytes) : base_(base), bytes_(std::move(bytes)) {}

  std::optional<spi::Fault> tryRead(Address address, std::span<std::byte> out) const override {
    if (address == leftOut) return spi::Fault{address, spi::FaultCause::NotDumped};
    const Address offset = address - base_;
    if (offset > bytes_.size() || out.size() > bytes_.size() - offset) return spi::Fault{address};
    std::memcpy(out.data(), &bytes_[offset], out.size());
    return std::nullopt;
  }

  /// A read that begins there fails, as in a slim core.
  std::optional<Address> leftOut;

 private:
  Address base_;
  std::string bytes_;
};

}  // namespace jdump::test
