#pragma once

#include <endian.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/backend.h"
#include "spi/failure.h"

namespace jdump::spi {

constexpr Address kWordSize = 8;
/// The smallest that any processor has.
constexpr Address kPageSize = 4096;

struct AddressRange {
  Address begin = 0;
  Address end = 0;

  bool contains(Address address) const { return address >= begin && address < end; }
  std::uint64_t size() const { return end - begin; }
};

inline std::uint64_t totalSize(std::span<const AddressRange> ranges) {
  std::uint64_t total = 0;
  for (const AddressRange& range : ranges) {
    total += range.size();
  }
  return total;
}

/// Calls `visit` with each part of `whole` that lies in one of the ranges, which are in order.
void forEachOverlap(std::span<const AddressRange> ranges, AddressRange whole, const auto& visit) {
  for (auto each = std::ranges::upper_bound(ranges, whole.begin, {}, &AddressRange::end);
       each != ranges.end() && each->begin < whole.end; ++each) {
    const AddressRange part{std::max(each->begin, whole.begin), std::min(each->end, whole.end)};
    if (part.begin < part.end) visit(part);
  }
}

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

/// The number in the first `size` bytes of a word, all of which must be readable.
inline std::uint64_t lowBytes(const std::byte* word, std::size_t size = kWordSize) {
  std::uint64_t value = 0;
  std::memcpy(&value, word, sizeof value);
  return le64toh(value) & UINT64_MAX >> (64 - 8 * size);
}

enum class FaultCause { Unmapped, NotDumped, CutOff, FileMissing, FileMismatched };

struct Fault {
  Address address = 0;
  FaultCause cause = FaultCause::Unmapped;
};

/// The dumped process's memory, which is 64-bit and little-endian.
class Memory : public backend::NonCopyable {
 public:
  /// The one primitive: fills all of `out`, or says where and why it could not.
  virtual std::optional<Fault> tryRead(Address address, std::span<std::byte> out) const = 0;
  virtual Problem explain(const Fault& fault) const;
  /// The bytes from the address on, without a copy, as far as they lie in one piece. An
  /// implementation may always return an empty span, and one that records reads does.
  virtual std::span<const std::byte> lend(Address /*address*/) const { return {}; }
  /// The same memory, for reads that a slim core is not to keep.
  virtual const Memory& unrecorded() const { return *this; }

  // The rest throws Failure, unless it is named "try".
  void read(Address address, std::span<std::byte> out) const;
  std::vector<std::byte> bytes(Address address, std::size_t size) const;
  std::string text(Address address, std::size_t size) const;
  /// Stops at a NUL, or after the first `last`, which is part of the result.
  std::string cString(Address address, char last = '\0') const;
  std::uint64_t unsignedAt(Address address, std::size_t size) const {
    const std::byte* word = lentWord(address);
    return word != nullptr ? lowBytes(word, size) : readUnsigned(address, size);
  }
  std::optional<std::uint64_t> tryUnsigned(Address address, std::size_t size) const;
  /// For a guessed address: none if the process had nothing there. Throws if only the dump lacks
  /// it.
  std::optional<std::uint64_t> unsignedIfMapped(Address address, std::size_t size) const;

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

 private:
  struct LentPage {
    Address number = UINT64_MAX;
    const std::byte* bytes = nullptr;
  };

  /// Null unless the whole word at the address is on a page that lend() gave recently.
  const std::byte* lentWord(Address address) const {
    const LentPage& page = pages_[address / kPageSize % pages_.size()];
    const bool isThere =
        page.number == address / kPageSize && address % kPageSize <= kPageSize - kWordSize;
    return isThere ? page.bytes + address % kPageSize : nullptr;
  }

  std::uint64_t readUnsigned(Address address, std::size_t size) const;

  mutable std::array<LentPage, 256> pages_{};
};

}  // namespace jdump::spi
