#pragma once

#include <functional>

#include "spi/process.h"

namespace jdump::runtime {

/// Which of a core's pages were resident: those that are no holes in its file, or if it has none,
/// those that are not all zeros.
class ResidentPages {
 public:
  explicit ResidentPages(const spi::Process& process)
      : memory_(process.memory().unrecorded()), withData_(process.rangesWithData()) {}

  /// False if each answer reads all of its range.
  bool isQuick() const { return withData_.has_value(); }
  /// Calls `visit` with each resident part of a range that the core holds.
  void forEachIn(spi::AddressRange range,
                 const std::function<void(spi::AddressRange)>& visit) const;
  std::uint64_t bytesIn(spi::AddressRange range) const;
  std::uint64_t bytesIn(std::span<const spi::AddressRange> ranges) const;

 private:
  const spi::Memory& memory_;
  std::optional<std::vector<spi::AddressRange>> withData_;
};

/// What is left of the ranges, which are in order, without the others.
std::vector<spi::AddressRange> without(std::span<const spi::AddressRange> ranges,
                                       std::vector<spi::AddressRange> others);

/// Whether sixteen printable characters lie there.
bool beginsWithText(const spi::Memory& memory, Address address);

/// Calls `visit` with each aligned word of the range that the core holds, and with its address.
void forEachWord(const spi::Memory& memory, spi::AddressRange range, const auto& visit) {
  for (Address at = spi::alignUp(range.begin, spi::kWordSize); at + spi::kWordSize <= range.end;) {
    const std::span<const std::byte> bytes = memory.lend(at);
    if (bytes.size() < spi::kWordSize) return;
    const Address end = at + std::min<std::uint64_t>(bytes.size(), range.end - at);
    for (const std::byte* word = bytes.data(); at + spi::kWordSize <= end;
         word += spi::kWordSize, at += spi::kWordSize) {
      visit(spi::lowBytes(word), at);
    }
  }
}

}  // namespace jdump::runtime
