#pragma once

#include "analysis/report_selection.h"
#include "commands/command.h"

namespace jdump::commands {

// The report of one dump, of which threads, deadlocks and info each show a part.

Options threadReportOptions();
ExitStatus writeThreadReport(const Arguments& given, analysis::View view);

}  // namespace jdump::commands
