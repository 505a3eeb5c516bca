#pragma once

#include "report/phrases.h"
#include "report/report.h"

namespace jdump::report {

/// The first screen of a text report: what is wrong, and who is to blame.
void writeVerdict(const analysis::Diagnosis& diagnosis, const Pen& pen, std::ostream& out);

}  // namespace jdump::report
