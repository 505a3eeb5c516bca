#pragma once

#include "report/phrases.h"
#include "report/report.h"

namespace jdump::report {

/// The first screen of a text report: what is wrong, and who is to blame.
/// `wholeHealth` lists each kind of collection, and says what is not known.
void writeVerdict(const analysis::Diagnosis& diagnosis, bool wholeHealth, const Pen& pen,
                  std::ostream& out);

}  // namespace jdump::report
