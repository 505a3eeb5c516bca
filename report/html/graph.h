#pragma once

#include <ostream>

#include "report/html/markup.h"

namespace jdump::report {

/// Draws a cycle as a loop of rows, each one wait with its source lines.
void writeGraph(const analysis::Finding& finding, const PageStyler& styler, std::ostream& out);

}  // namespace jdump::report
