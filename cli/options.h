#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "analysis/selection.h"
#include "jdump/jdump.h"
#include "report/report.h"

namespace jdump::cli {

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

struct Options {
  using Condition = std::function<bool(const analysis::Diagnosis&)>;

  analysis::View view = analysis::View::Threads;
  std::filesystem::path dump;
  OpenOptions open;
  void (*write)(const report::Report&, std::ostream&) = report::writeText;
  std::optional<std::filesystem::path> output;
  bool locks = false;
  StackDetail detail = StackDetail::Frames;
  analysis::ThreadFilter filter;
  std::vector<Condition> failOn;
};

/// The options, or the text that --help or --version asks for. Throws UsageError.
std::variant<Options, std::string> parseOptions(const std::vector<std::string>& arguments);

}  // namespace jdump::cli
