#include "readers/slim/memories.h"

#include <fmt/core.h>

#include <algorithm>

namespace jdump::readers {
namespace {

constexpr Address kMaskWidth = 64;

}  // namespace

std::optional<spi::Fault> RecordingMemory::tryRead(Address address,
                                                   std::span<std::byte> out) const {
  const auto fault = inner_.tryRead(address, out);
  if (fault && !faults_.contains(fault->address))
    faults_.emplace(fault->address, RecordedFault{fault->cause, inner_.explain(*fault)});
  for (std::uint64_t left = fault ? fault->address - address : out.size(); left > 0;) {
    const Address first = address % kMaskWidth;
    const std::uint64_t count = std::min(left, kMaskWidth - first);
    masks_[address - first] |= UINT64_MAX >> (kMaskWidth - count) << first;
    address += count;
    left -= count;
  }
  return fault;
}

std::vector<spi::AddressRange> RecordingMemory::ranges() const {
  std::vector<spi::AddressRange> ranges;
  for (const auto& [base, mask] : std::map(masks_.begin(), masks_.end())) {
    for (Address bit = 0; bit < kMaskWidth; ++bit) {
      if ((mask >> bit & 1) == 0) continue;
      if (ranges.empty() || ranges.back().end != base + bit) ranges.push_back({base + bit, 0});
      ranges.back().end = base + bit + 1;
    }
  }
  return ranges;
}

std::optional<spi::Fault> SlimMemory::tryRead(Address address, std::span<std::byte> out) const {
  const auto& ranges = contents_.validRanges;
  const auto range = std::ranges::upper_bound(ranges, address, {}, &spi::AddressRange::end);
  const Address end = range != ranges.end() && range->contains(address) ? range->end : address;
  const std::size_t valid = std::min(out.size(), end - address);
  if (const auto fault = segments_.tryRead(address, out.first(valid))) return fault;
  if (valid == out.size()) return std::nullopt;
  const auto known = contents_.faults.find(end);
  return spi::Fault{
      end, known != contents_.faults.end() ? known->second.cause : spi::FaultCause::NotDumped};
}

Problem SlimMemory::explain(const spi::Fault& fault) const {
  const auto known = contents_.faults.find(fault.address);
  if (known != contents_.faults.end()) return known->second.problem;
  return fault.cause == spi::FaultCause::NotDumped
             ? leftOutOfSlim(fmt::format("address {:#x}", fault.address))
             : Memory::explain(fault);
}

}  // namespace jdump::readers
