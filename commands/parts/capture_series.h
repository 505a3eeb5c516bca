#pragma once

#include <chrono>
#include <functional>

#include "commands/command.h"

namespace jdump::commands {

/// Captures of one JVM, one after another.
struct CaptureSeries {
  static constexpr std::size_t kMostCaptures = 200;

  /// --whole, --count and --interval.
  static Options options(std::size_t usualCount);
  CaptureSeries(const Arguments& given, std::size_t usualCount, std::size_t leastCount);

  /// Calls `capture` with each index, at its time.
  void take(const std::function<void(std::size_t)>& capture) const;

  bool whole;
  std::size_t count;
  /// From the beginning of one capture to that of the next.
  std::chrono::milliseconds interval;
};

}  // namespace jdump::commands
