#pragma once

#include <ostream>
#include <string_view>

#include "report/text/summary_rows.h"

// What every page has. Each text is as toHtml() takes it.
namespace jdump::report {

void writePageHead(std::string_view title, std::ostream& out);
/// `opening` is the element's name and attributes. Writes nothing for an empty text.
void writeElement(std::string_view opening, std::string_view marked, std::ostream& out);
void writeRowTable(const Rows& rows, std::ostream& out);

}  // namespace jdump::report
