#pragma once

#include <ostream>
#include <string_view>

#include "analysis/findings.h"

namespace jdump::report {

std::string_view titleOf(analysis::Finding::Kind kind);
/// What each of its threads has and wants, and who is stuck behind them.
void writeCycle(const analysis::Finding& finding, std::ostream& out);

}  // namespace jdump::report
