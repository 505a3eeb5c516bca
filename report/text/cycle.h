#pragma once

#include <ostream>
#include <string_view>

#include "analysis/findings/finding.h"

namespace jdump::report {

/// Writes what each thread of a cycle has and wants, and who is stuck behind them.
void writeCycle(const analysis::Finding& finding, std::ostream& out);

}  // namespace jdump::report
