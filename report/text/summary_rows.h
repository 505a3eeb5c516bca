#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "report/report.h"
#include "report/wording/text_style.h"

namespace jdump::report {

struct LabelledRow {
  /// Empty if it goes on from the row above.
  std::string_view label;
  std::string text;
};
using Rows = std::vector<LabelledRow>;

/// The threads in numbers, where the busy ones are, the process's health, and the signatures.
/// `wholeHealth` lists each kind of collection, and says what is not known.
Rows verdictRows(const analysis::Diagnosis& diagnosis, bool wholeHealth, const TextStyler& styler);

/// The VM's options and the process's modules.
Rows infoRows(const Report& report);
/// As a paragraph for a terminal.
void writeRows(const Rows& rows, std::ostream& out);

}  // namespace jdump::report
