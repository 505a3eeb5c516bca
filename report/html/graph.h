#pragma once

#include <ostream>

#include "analysis/findings/finding.h"
#include "report/html/markup.h"

namespace jdump::report {

/// A cycle as SVG: its threads, and between them the locks, tasks and pools that they wait for.
void writeGraph(const analysis::Finding& finding, const PageStyler& styler, std::ostream& out);

}  // namespace jdump::report
