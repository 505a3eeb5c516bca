#pragma once

#include <ostream>
#include <span>
#include <string_view>

#include "report/report.h"

namespace jdump::report {

/// A way to write the report of one dump.
struct ReportFormat {
  /// As --format takes it.
  std::string_view name;
  void (*write)(const Report& report, std::ostream& out);
  /// It has more than threads, locks and cycles, so the diagnosis must walk every stack.
  bool showsVerdict;
  bool showsLocals;
  /// It shows the warnings to a person at a terminal, who should not get them twice.
  bool isForTerminal;
};

/// Those of formats.def, in its order.
std::span<const ReportFormat> reportFormats();

}  // namespace jdump::report
