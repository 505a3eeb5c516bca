#pragma once

#include <chrono>
#include <cstdint>

#include "spi/failure.h"

// A VM's counts of time. These throw if the count is too large or too small to be true.
namespace jdump::runtime {

inline std::chrono::nanoseconds durationOf(std::uint64_t ticks, std::uint64_t ticksPerSecond) {
  constexpr std::uint64_t kBillion = 1'000'000'000;
  constexpr std::uint64_t kLongestSeconds = std::uint64_t{1} << 31;
  if (ticksPerSecond == 0 || ticksPerSecond > kBillion || ticks / ticksPerSecond > kLongestSeconds)
    spi::corrupt("{} ticks, at {} a second, is no time that a VM could have run", ticks,
                 ticksPerSecond);
  return std::chrono::nanoseconds(ticks / ticksPerSecond * kBillion +
                                  ticks % ticksPerSecond * kBillion / ticksPerSecond);
}

inline std::chrono::system_clock::time_point timeAt(std::uint64_t millisSince1970) {
  constexpr std::uint64_t kLatest = std::uint64_t{1} << 43;
  if (millisSince1970 == 0 || millisSince1970 > kLatest)
    spi::corrupt("{} is no date", millisSince1970);
  return std::chrono::system_clock::time_point(std::chrono::milliseconds(millisSince1970));
}

}  // namespace jdump::runtime
