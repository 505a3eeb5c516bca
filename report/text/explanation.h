#pragma once

#include <ostream>
#include <string>

#include "analysis/findings/finding.h"

// The findings that are no cycles, from the words that they bring.

namespace jdump::report {

std::string textOf(const analysis::Sentence& sentence);
/// All but the summary.
void writeExplanation(const analysis::Finding& finding, std::ostream& out);

}  // namespace jdump::report
