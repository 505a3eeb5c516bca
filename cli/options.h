#pragma once

#include <filesystem>
#include <optional>
#include <set>

#include <string>
#include <variant>
#include <vector>

#include "analysis/memory/inspection.h"
#include "analysis/report_selection.h"
#include "analysis/triage/incidents.h"
#include "jdump/jdump.h"
#include "report/compare/comparison.h"
#include "report/formats.h"
#include "report/triage/triage.h"

namespace jdump::cli {

using analysis::kIncomplete;

struct Options {
  enum class Command {
    Report,
    Triage,
    Slim,
    Histogram,
    Inspect,
    Memory,
    Objects,
    Hprof,
    Capture,
    Compare
  };

  SlimOptions slim() const { return {detail.locals, locks, secrets, tracing}; }
  /// The file of -o, with a number in its name if there are several.
  std::filesystem::path outputOfSeries(std::size_t index) const;

  Command command = Command::Report;
  /// Exactly one path, unless the command is triage or compare, or there is a `processId`.
  std::vector<std::filesystem::path> paths;
  std::optional<std::int32_t> processId;
  /// How to capture that process.
  bool whole = false;
  std::size_t count = 1;
  std::chrono::milliseconds interval{};
  OpenOptions open;
  std::optional<std::filesystem::path> output;
  std::set<std::string> failOn;
  /// The signatures that --fail-on passes over.
  std::set<std::string> known;

  report::TriageWriter writeTriage = nullptr;
  report::ComparisonWriter writeComparison = nullptr;

  analysis::View view = analysis::View::Threads;
  const report::ReportFormat* format = nullptr;
  bool locks = false;
  bool secrets = false;
  analysis::HeapTracing tracing = analysis::HeapTracing::Auto;
  StackDetail detail = {};
  analysis::ThreadFilter filter;

  /// For the commands on the heap.
  bool wantsJson = false;
  /// Both are set for inspect if the operand could be either, as "Face" could.
  std::optional<Address> address;
  std::optional<std::string> classGlob;
  std::size_t mostObjects = 20;
  analysis::Inspection::Extent extent = {};
};

/// The options, or the text that --help or --version asks for. Throws UsageError.
std::variant<Options, std::string> parseOptions(const std::vector<std::string>& arguments);

}  // namespace jdump::cli
