#include <algorithm>
#include <clocale>
#include <csignal>
#include <iostream>

#include "cli/arguments.h"
#include "cli/capture_command.h"
#include "cli/compare_command.h"
#include "cli/heap_commands.h"
#include "cli/progress.h"
#include "cli/triage_inputs.h"
#include "report/slim_prefetch.h"

namespace jdump::cli {
namespace {

bool matchesFailOn(const Options& options, const analysis::Symptom& symptom) {
  return options.failOn.contains(symptom.kind) && !symptom.isAmong(options.known);
}

bool failsOnIncomplete(const Options& options) {
  return options.failOn.contains(std::string(kIncomplete));
}

/// Destroying a large dump takes a fifth of the run's time, and the process is about to end.
template <typename T>
const T& neverDestroyed(T* made) {
  static const T* const kKept = made;
  return *kKept;
}

ExitStatus analyse(Options options, const ShrinkWatch& watch) {
  const report::ReportFormat& format = *options.format;
  const bool needsVerdict =
      format.showsVerdict || !options.failOn.empty() || options.view == analysis::View::Deadlocks;
  if (!needsVerdict) options.tracing = HeapTracing::Never;
  const Dump dump = openInput(options);
  warnOf(report::dropWhatSlimLacks(dump, options.detail.locals, options.locks));
  const auto& diagnosis = neverDestroyed(new analysis::Diagnosis(
      dump, {options.locks, needsVerdict, options.tracing, options.secrets}));
  if (!reportShowsWarnings(options, format.isForTerminal)) warnOf(diagnosis.problems);
  if (!format.showsLocals && options.detail.locals)
    complain("warning: " + std::string(format.name) +
             "'s layout has no place for locals; the other formats show them");
  const report::Report content{
      .diagnosis = diagnosis,
      .view = options.view,
      .threads = selectThreads(diagnosis, options.view, options.filter, options.detail),
      .detail = options.detail,
      .isFiltered = !options.filter.isEmpty(),
      .color = wantsColor(options)};
  writeFromDump(options, watch, [&](std::ostream& out) { format.write(content, out); });
  if (options.failOn.empty()) return Analysed;
  const bool found = std::ranges::any_of(
      symptomsOf(diagnosis), [&](const auto& symptom) { return matchesFailOn(options, symptom); });
  return found || (failsOnIncomplete(options) && diagnosis.isIncomplete()) ? Found : Analysed;
}

ExitStatus writeSlim(const Options& options, const ShrinkWatch& watch) {
  refuseTerminal(options, "a slim core");
  writeFromDump(options, watch, [&](std::ostream& out) {
    warnOf(orRefuse(options,
                    slim(options.paths.front(), out, options.slim(), withProgress(options.open))));
    clearProgress();
  });
  return Analysed;
}

ExitStatus triage(const Options& options) {
  auto [evidence, sources] = gatherEvidence(options);
  for (const auto& [path, message] : evidence.warnings) {
    complain(std::string("warning: ").append(path).append(": ").append(message));
  }
  const analysis::Triage result(std::move(evidence), options.known);
  writeOutput(options, sources, [&](std::ostream& out) { options.writeTriage(result, out); });
  if (result.incidents == 0 && !result.unreadable.empty()) {
    const analysis::Unreadable& first = result.unreadable.front();
    throw std::runtime_error("no dump could be read; " + first.path + ": " + first.message);
  }
  const bool found = std::ranges::any_of(result.groups, [&](const analysis::Group& group) {
    return options.failOn.contains(group.symptom.kind) && !group.isKnown;
  });
  return found || (failsOnIncomplete(options) && result.isIncomplete()) ? Found : Analysed;
}

ExitStatus runCommand(const Options& options) {
  if (options.command == Options::Command::Capture) return runCapture(options);
  if (options.command == Options::Command::Triage) return triage(options);
  if (options.command == Options::Command::Compare) return runCompare(options);
  const std::filesystem::path path = options.processId ? "" : options.paths.front();
  const ShrinkWatch watch(path, ShrinkWatch::Exit{complaint(path.string() + ": "), NotAnalysed});
  switch (options.command) {
    case Options::Command::Slim: return writeSlim(options, watch);
    case Options::Command::Report: return analyse(options, watch);
    default: return runHeapCommand(options, watch);
  }
}

ExitStatus run(const std::vector<std::string>& arguments) {
  try {
    const auto parsed = parseOptions(arguments);
    if (const auto* options = std::get_if<Options>(&parsed)) return runCommand(*options);
    std::cout << std::get<std::string>(parsed);
    return Analysed;
  } catch (const UsageError& error) {
    complain(std::string(error.what()) + " (see --help)");
    return WrongUsage;
  } catch (const std::exception& error) {
    complain(error.what());
    return NotAnalysed;
  }
}

}  // namespace
}  // namespace jdump::cli

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  // A file that outgrows ulimit -f is then an error like a full disk.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  // Thread names are UTF-8 in every locale, and a glob's "?" is one of their characters.
  static_cast<void>(std::setlocale(LC_CTYPE, "C.UTF-8"));
  return jdump::cli::run({argv + 1, argv + argc});
}
