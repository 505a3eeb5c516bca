#pragma once

#include "analysis/findings.h"

namespace jdump::analysis {

/// The pools whose workers are all busy while tasks queue, but for those that `cycles` explain. The
/// one with the longest queue is first.
std::vector<Finding> findSaturation(const Activity& activity, std::span<const Finding> cycles);

}  // namespace jdump::analysis
