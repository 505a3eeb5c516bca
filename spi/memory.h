#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/backend.h"
#include "spi/failure.h"

namespace jdump::spi {

constexpr Address kWordSize = 8;

struct AddressRange {
  Address begin = 0;
  Address end = 0;

  bool contains(Address address) const { return address >= begin && address < end; }
  std::uint64_t size() const { return end - begin; }
};

constexpr Address alignUp(Address value, Address alignment) {
  return (value + alignment - 1) & ~(alignment - 1);
}

/// The address `count` words above `base`, or below it.
constexpr Address plusWords(Address base, std::int64_t count) {
  return base + static_cast<Address>(count) * kWordSize;
}

/// The lowest `bits` of the value, as a signed number.
constexpr std::int64_t signExtended(std::uint64_t value, std::size_t bits) {
  return static_cast<std::int64_t>(value << (64 - bits)) >> (64 - bits);
}

std::uint64_t littleEndian(std::span<const std::byte> bytes);

enum class FaultCause { Unmapped, NotDumped, CutOff, FileMissing, FileMismatched };

struct Fault {
  Address address = 0;
  FaultCause cause = FaultCause::Unmapped;
};

/// The dumped process's memory, which is 64-bit and little-endian.
class Memory : public backend::Pinned {
 public:
  /// The one primitive: fills all of `out`, or says where and why it could not.
  virtual std::optional<Fault> tryRead(Address address, std::span<std::byte> out) const = 0;
  virtual Problem explain(const Fault& fault) const;

  // The rest throws Failure, unless it is named "try".
  void read(Address address, std::span<std::byte> out) const;
  std::vector<std::byte> bytes(Address address, std::size_t size) const;
  std::string text(Address address, std::size_t size) const;
  /// Reads no further than the first `last`, which it keeps.
  std::string cString(Address address, char last = '\0') const;
  std::uint64_t unsignedAt(Address address, std::size_t size) const;
  std::optional<std::uint64_t> tryUnsigned(Address address, std::size_t size) const;

  std::uint8_t u8(Address address) const {
    return static_cast<std::uint8_t>(unsignedAt(address, 1));
  }
  std::uint16_t u16(Address address) const {
    return static_cast<std::uint16_t>(unsignedAt(address, 2));
  }
  std::uint32_t u32(Address address) const {
    return static_cast<std::uint32_t>(unsignedAt(address, 4));
  }
  std::int32_t i32(Address address) const { return static_cast<std::int32_t>(u32(address)); }
  Address word(Address address) const { return unsignedAt(address, kWordSize); }
  std::optional<Address> tryWord(Address address) const { return tryUnsigned(address, kWordSize); }
};

}  // namespace jdump::spi
