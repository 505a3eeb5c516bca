#pragma once

#include <ostream>
#include <string>

#include "analysis/findings/finding.h"

// Writes the findings that are not cycles, from their Explanation.

namespace jdump::report {

std::string textOf(const analysis::Sentence& sentence);
/// Writes all of the explanation but its summary and its next step.
void writeExplanation(const analysis::Finding& finding, std::ostream& out);

/// The lines that begin with "Queued", "Pending", "Because", "Likely" and "Next".
std::string causesText(const analysis::Finding& finding, bool withNext = true,
                       std::size_t labelWidth = 9);

}  // namespace jdump::report
