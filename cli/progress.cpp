#include "cli/progress.h"

#include <unistd.h>

#include <iostream>
#include <utility>

namespace jdump::cli {

OpenOptions Progress::shownFor(OpenOptions options) {
  constexpr std::uint64_t kStep = 32;
  if (isatty(STDERR_FILENO) == 0) return options;
  options.onUnpacked = [this](std::uint64_t bytes) {
    const std::uint64_t mebibytes = (bytes >> 20) / kStep * kStep;
    if (mebibytes == 0 || mebibytes == shown_) return;
    shown_ = mebibytes;
    std::cerr << "\rUnpacking: " << mebibytes << " MiB" << std::flush;
  };
  return options;
}

void Progress::clear() {
  if (std::exchange(shown_, 0) != 0) std::cerr << "\r\x1b[K" << std::flush;
}

}  // namespace jdump::cli
