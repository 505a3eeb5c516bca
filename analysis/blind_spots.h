#pragma once

#include <string>
#include <vector>

#include "analysis/memory/memory_check.h"
#include "analysis/threads/activity.h"
#include "jdump/dump.h"

namespace jdump::analysis {

/// Something that is unknown, and that could hide a finding.
struct BlindSpot {
  static BlindSpot causedBy(Problem cause, const std::string& summary);

  /// A clause that fits in a headline, such as "2 stacks break off".
  std::string summary;
  /// The same with its cause, and what to do about it.
  Problem problem;
};

/// The gravest first. It goes by the reads that have failed so far, so it comes after the findings.
std::vector<BlindSpot> findBlindSpots(const Dump& dump, const Activity& activity,
                                      const Health& health, const MemoryCheck& memory);
/// The warning for a slim core that is whole, but lacks what this release would look at too.
std::optional<Problem> findNewerChecks(const Dump& dump);

}  // namespace jdump::analysis
