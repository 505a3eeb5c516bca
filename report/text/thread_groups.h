#pragma once

#include "report/report.h"
#include "report/wording/text_style.h"

namespace jdump::report {

/// The first line that it writes is the group's heading.
void writeThreadGroup(const Report& report, const analysis::ThreadGroup& group,
                      const TextStyler& styler, std::ostream& out);

}  // namespace jdump::report
