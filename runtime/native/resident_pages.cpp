#include "runtime/native/resident_pages.h"

namespace jdump::runtime {

void ResidentPages::forEachIn(spi::AddressRange range,
                              const std::function<void(spi::AddressRange)>& visit) const {
  if (withData_) return spi::forEachOverlap(*withData_, range, visit);
  static constexpr std::array<std::byte, spi::kPageSize> kZeros{};
  for (Address page = range.begin & ~(spi::kPageSize - 1); page < range.end;
       page += spi::kPageSize) {
    const auto bytes = memory_.lend(page);
    if (bytes.size() >= spi::kPageSize &&
        std::memcmp(bytes.data(), kZeros.data(), spi::kPageSize) != 0)
      visit({std::max(page, range.begin), std::min(page + spi::kPageSize, range.end)});
  }
}

std::uint64_t ResidentPages::bytesIn(spi::AddressRange range) const {
  std::uint64_t bytes = 0;
  forEachIn(range, [&](spi::AddressRange part) { bytes += part.size(); });
  return bytes;
}

std::uint64_t ResidentPages::bytesIn(std::span<const spi::AddressRange> ranges) const {
  std::uint64_t bytes = 0;
  for (const spi::AddressRange& range : ranges) {
    bytes += bytesIn(range);
  }
  return bytes;
}

std::vector<spi::AddressRange> without(std::span<const spi::AddressRange> ranges,
                                       std::vector<spi::AddressRange> others) {
  std::ranges::sort(others, {}, &spi::AddressRange::begin);
  std::vector<spi::AddressRange> gaps;
  Address free = 0;
  for (const spi::AddressRange& other : others) {
    if (other.begin > free) gaps.push_back({free, other.begin});
    free = std::max(free, other.end);
  }
  gaps.push_back({free, UINT64_MAX});
  std::vector<spi::AddressRange> left;
  for (const spi::AddressRange& range : ranges) {
    spi::forEachOverlap(gaps, range, [&](spi::AddressRange part) { left.push_back(part); });
  }
  return left;
}

bool beginsWithText(const spi::Memory& memory, Address address) {
  constexpr std::size_t kLength = 16;
  const auto bytes = memory.lend(address);
  return bytes.size() >= kLength && std::ranges::all_of(bytes.first(kLength), [](std::byte each) {
           return each >= std::byte{' '} && each <= std::byte{'~'};
         });
}

}  // namespace jdump::runtime
