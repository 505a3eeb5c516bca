#pragma once

#include "analysis/findings.h"

namespace jdump::analysis {

/// A heap that is nearly full, while collections take most of the time.
std::optional<Finding> findGcPressure(const Health& health, const Activity& activity);

}  // namespace jdump::analysis
