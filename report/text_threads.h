#pragma once

#include "report/pen.h"
#include "report/report.h"

namespace jdump::report {

/// Its first line is a heading.
void writeThreadGroup(const Report& report, const analysis::ThreadGroup& group, const Pen& pen,
                      std::ostream& out);

}  // namespace jdump::report
