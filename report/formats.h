#pragma once

#include <filesystem>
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
  /// The format shows more than threads, locks and cycles, so the diagnosis must walk every stack.
  bool showsVerdict;
  bool showsLocals;
  /// The format shows the warnings to a person at a terminal, who should not get them twice.
  bool isForTerminal;
};

/// Whether the file is a report of ours in jstack's layout, and so no evidence of its own.
bool isOwnJstackReport(const std::filesystem::path& path);

/// The formats listed in formats.def, in that order.
std::span<const ReportFormat> reportFormats();

}  // namespace jdump::report
