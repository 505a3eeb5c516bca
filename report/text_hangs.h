#pragma once

#include <ostream>
#include <string>

#include "analysis/findings.h"

// The findings that are no cycles.
namespace jdump::report {

/// What is wrong, in one line.
std::string gistOf(const analysis::Finding& finding);

void writeHang(const analysis::Finding& finding, std::ostream& out);

}  // namespace jdump::report
