#pragma once

#include "analysis/compare/progress.h"

namespace jdump::analysis {

/// A finding for each method in which threads spun through all the dumps, that with the most CPU
/// time first. `elapsed` is the time between the first dump and the last.
std::vector<Finding> findSpins(std::span<const ThreadHistory> threads,
                               std::optional<std::chrono::nanoseconds> elapsed);

}  // namespace jdump::analysis
