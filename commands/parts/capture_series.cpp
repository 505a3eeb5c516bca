#include "commands/parts/capture_series.h"

#include <fmt/core.h>

#include <thread>

namespace jdump::commands {

Options CaptureSeries::options(std::size_t usualCount) {
  return {{"whole", "", "capture an ordinary core, with the heap"},
          {"count", "N", fmt::format("how many captures (default {})", usualCount)},
          {"interval", "SECONDS", "the time from one capture to the next (default 2)"}};
}

CaptureSeries::CaptureSeries(const Arguments& given, std::size_t usualCount, std::size_t leastCount)
    : whole(given.has("whole")),
      count(given.number("count", usualCount, leastCount, kMostCaptures)),
      interval(given.duration("interval").value_or(std::chrono::seconds(2))) {}

void CaptureSeries::take(const std::function<void(std::size_t)>& capture) const {
  for (std::size_t i = 0; i < count; ++i) {
    if (i != 0) std::this_thread::sleep_for(interval);
    capture(i);
  }
}

}  // namespace jdump::commands
