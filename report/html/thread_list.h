#pragma once

#include <ostream>

#include "report/html/markup.h"

namespace jdump::report {

/// The threads by state, the folded threads, and the data with which the script searches them.
void writeThreadList(const Report& report, const PageStyler& styler, std::ostream& out);

}  // namespace jdump::report
