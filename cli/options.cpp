#include "cli/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <fstream>
#include <map>

#include "analysis/findings/finding_kinds.h"
#include "cli/arguments.h"
#include "cli/operands.h"

namespace jdump::cli {
namespace {

using Command = Options::Command;

std::string failureKind(const std::string& given) {
  std::set<std::string_view> kinds{analysis::kCrash, analysis::kException, kIncomplete};
  for (const analysis::FindingKind& kind : analysis::findingKinds()) {
    kinds.insert(kind.name);
  }
  if (!kinds.contains(given)) reject("kind for --fail-on", given, {kinds.begin(), kinds.end()});
  return given;
}

void readKnown(const std::string& path, std::set<std::string>& known) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.find('\0') != std::string::npos)
      throw UsageError(fmt::format("--known {}: it is not UTF-8 text", path));
    line.erase(0, line.find_first_not_of("\xef\xbb\xbf \t"));
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (!line.empty() && !line.starts_with('#')) known.insert(line);
  }
  if (!file.eof())
    throw UsageError(fmt::format("--known {}: {}", path, std::generic_category().message(errno)));
}

std::string stateName(const std::string& given) {
  const auto name = analysis::ThreadFilter::stateNamed(given);
  const auto names = analysis::ThreadFilter::stateNames();
  if (!name) reject("state", given, {names.begin(), names.end()});
  return *name;
}

void readTriageOptions(const Arguments& given, Options& options) {
  given.refuse({"mixed", "locals", "locks", "secrets", "thread", "state", "frame"},
               "for one dump, and not for triage");
  options.writeTriage =
      choose("format for triage", given.text("format").value_or("text"), report::triageFormats());
}

std::size_t numericOption(const Arguments& given, const std::string& name, std::size_t byDefault,
                          std::size_t least, std::size_t most) {
  const auto text = given.text(name);
  const auto number = text ? numberIn(*text, 10) : byDefault;
  if (!number || *number < least || *number > most)
    throw UsageError(fmt::format("--{} takes a number from {} to {}", name, least, most));
  return *number;
}

void readCompareOptions(const Arguments& given, Options& options) {
  given.refuse({"mixed", "locals", "locks", "secrets", "thread", "state", "frame"},
               "for one dump, and not for compare");
  options.writeComparison = choose("format for compare", given.text("format").value_or("text"),
                                   report::comparisonFormats());
}

void readCaptureOptions(const Arguments& given, Options& options) {
  constexpr std::size_t kMostCaptures = 200;
  constexpr double kLongestInterval = 24 * 60 * 60;
  const bool compares = options.command == Command::Compare;
  if (!options.processId || (!compares && options.command != Command::Capture))
    given.refuse({"whole", "count", "interval"}, "only for capture, and for compare --pid");
  if (options.command == Command::Slim || options.command == Command::Triage)
    given.refuse({"pid"}, "not for slim or triage; capture PID writes a core of a live JVM");
  options.whole = given.has("whole");
  options.count = numericOption(given, "count", compares ? 3 : 1, compares ? 2 : 1, kMostCaptures);
  const std::string text = given.text("interval").value_or("2");
  double seconds = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), seconds);
  const std::string_view unit = end;
  if (unit == "ms") seconds /= 1000;
  if (error != std::errc() || (!unit.empty() && unit != "s" && unit != "ms") || !(seconds >= 0) ||
      seconds > kLongestInterval)
    throw UsageError("--interval takes seconds, such as 5 or 0.5");
  options.interval = std::chrono::milliseconds(std::llround(seconds * 1000));
}

void checkOutput(const Options& options, const std::filesystem::path& output) {
  std::error_code ignored;
  for (const auto& path : options.paths) {
    if (std::filesystem::equivalent(output, path, ignored))
      throw UsageError(options.command == Command::Triage || options.command == Command::Compare
                           ? "-o names one of the inputs"
                           : "-o names the core dump itself");
  }
  // A dump may be the only evidence, so -o must not overwrite one, even one that is not an input.
  if (is_regular_file(output, ignored) && !report::isOwnJstackReport(output) &&
      identify(absolute(output)).valueOr(std::nullopt))
    throw UsageError(
        (output == options.output ? "-o names a dump" : output.string() + " is a dump") +
        ", which is never overwritten; delete it, or choose another name");
}

void readOutputOptions(const Arguments& given, Options& options) {
  if (given.text("output") != "-") options.output = given.text("output");
  if (options.command == Command::Slim || options.command == Command::Capture) {
    const bool slims = options.command == Command::Slim;
    given.refuse({"format", "thread", "state", "frame", "fail-on", "known"},
                 slims ? "for a report, and not for slim" : "for a report, and not for capture");
    if (!given.has("output") || (!options.output && options.count > 1))
      throw UsageError(slims ? "name the slim core with -o FILE" : "name the core with -o FILE");
  }
  const std::size_t files = options.command == Command::Capture ? options.count : 1;
  for (std::size_t i = 0; options.output && i < files; ++i) {
    checkOutput(options, files == 1 ? *options.output : options.outputOfSeries(i));
  }
}

void readHeapOptions(const Arguments& given, Options& options) {
  using analysis::Inspection;
  given.refuse({"mixed", "locals", "locks", "secrets", "thread", "state", "frame", "fail-on",
                "known", "heap"},
               "for a report on threads, and not for a command on the heap");
  if (options.command == Command::Hprof) {
    given.refuse({"format"}, "not for hprof");
    if (!given.has("output")) throw UsageError("name the HPROF file with -o FILE");
  }
  options.mostObjects =
      numericOption(given, "top", options.mostObjects, 0, Inspection::kMostEntries);
  options.wantsJson =
      choose<bool>("format for a command on the heap", given.text("format").value_or("text"),
                   {{"text", false}, {"json", true}});
  options.extent = {
      numericOption(given, "depth", options.extent.depth, 1, Inspection::kDeepest),
      numericOption(given, "elements", options.extent.elements, 0, Inspection::kMostEntries)};
}

void readReportOptions(const Arguments& given, Options& options) {
  std::map<std::string, const report::ReportFormat*> formats;
  for (const report::ReportFormat& format : report::reportFormats()) {
    formats.emplace(format.name, &format);
  }
  const auto named = given.text("format");
  options.format = named ? choose("format", *named, formats) : &report::reportFormats().front();
  options.locks = given.has("locks");
  options.secrets = given.has("secrets");
  options.detail = {.locals = given.has("locals"), .nativeFrames = given.has("mixed")};
  options.filter.nameGlobs = given.all("thread");
  options.filter.frameGlobs = given.all("frame");
  for (const std::string& state : given.commaSeparated("state")) {
    options.filter.states.push_back(stateName(state));
  }
}

}  // namespace

std::filesystem::path Options::outputOfSeries(std::size_t index) const {
  if (count == 1) return *output;
  return output->parent_path() / fmt::format("{}-{:0{}}{}", output->stem().string(), index + 1,
                                             std::to_string(count).size(),
                                             output->extension().string());
}

std::variant<Options, std::string> parseOptions(const Strings& arguments) {
  const Arguments given(arguments);
  if (given.has("version")) return "jdump-analyze " JDUMP_VERSION "\n";
  if (given.has("help")) return helpText();

  Options options;
  if (const auto id = given.text("pid")) options.processId = processIdIn(*id);
  readOperands(given.operands(), options);
  readCaptureOptions(given, options);
  options.open = {given.directory("sysroot"), given.directory("jdk")};
  if (options.command != Command::Inspect) given.refuse({"depth", "elements"}, "only for inspect");
  if (options.command != Command::Objects) given.refuse({"top"}, "only for objects");
  if (!std::set{Command::Report, Command::Triage, Command::Slim, Command::Capture, Command::Compare}
           .contains(options.command)) {
    readHeapOptions(given, options);
  } else {
    using enum analysis::HeapTracing;
    options.tracing =
        choose<analysis::HeapTracing>("choice for --heap", given.text("heap").value_or("auto"),
                                      {{"auto", Auto}, {"always", Always}, {"never", Never}});
    if (options.command == Command::Triage) {
      readTriageOptions(given, options);
    } else {
      (options.command == Command::Compare ? readCompareOptions : readReportOptions)(given,
                                                                                     options);
    }
  }
  readOutputOptions(given, options);
  for (const std::string& kind : given.commaSeparated("fail-on")) {
    options.failOn.insert(failureKind(kind));
  }
  for (const std::string& path : given.all("known")) {
    readKnown(path, options.known);
  }
  return options;
}

}  // namespace jdump::cli
