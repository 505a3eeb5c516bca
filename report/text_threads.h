#pragma once

#include "report/phrases.h"
#include "report/report.h"

namespace jdump::report {

void writeThreadGroup(const Report& report, const analysis::ThreadGroup& group, const Pen& pen,
                      std::ostream& out);

}  // namespace jdump::report
