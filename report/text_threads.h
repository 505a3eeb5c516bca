#pragma once

#include "report/phrases.h"
#include "report/report.h"

namespace jdump::report {

void writeThreadGroup(const analysis::Diagnosis& diagnosis, const analysis::ThreadGroup& group,
                      const Pen& pen, std::ostream& out);

}  // namespace jdump::report
