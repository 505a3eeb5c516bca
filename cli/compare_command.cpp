#include "cli/compare_command.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/findings/finding_kinds.h"
#include "analysis/triage/incidents.h"
#include "cli/capture_command.h"
#include "cli/progress.h"
#include "report/wording/phrases.h"

namespace jdump::cli {
namespace {

std::vector<NamedDump> openAll(const Options& options) {
  constexpr std::size_t kMostDumps = 200;
  std::vector<NamedDump> dumps;
  if (options.processId)
    takeSeries(options, [&](std::size_t index) {
      dumps.push_back({fmt::format("capture {}", index + 1), openInput(options)});
    });
  for (const std::filesystem::path& path : options.paths) {
    const auto add = [&](const std::string& member, const Result<Dump>& dump) {
      const std::string name = pathOfMember(path, member);
      if (!dump) throw std::runtime_error(name + ": " + report::describe(dump.problem()));
      if (dumps.size() == kMostDumps)
        throw std::runtime_error(fmt::format("at most {} dumps can be compared", kMostDumps));
      dumps.push_back({name, *dump});
    };
    if (const auto whyNone = openEach(path, withProgress(options.open), add))
      throw std::runtime_error(path.string() + ": " + report::describe(*whyNone));
  }
  return dumps;
}

}  // namespace

ExitStatus runCompare(const Options& options) {
  const analysis::Comparison comparison(openAll(options), options.tracing);
  clearProgress();
  if (!reportShowsWarnings(options, options.writeComparison == report::writeComparisonText))
    warnOf(comparison.problems);
  writeOutput(options, options.paths, [&](std::ostream& out) {
    options.writeComparison({comparison, wantsColor(options)}, out);
  });
  const bool found =
      std::ranges::any_of(comparison.findings, [&](const analysis::FindingHistory& each) {
        return each.isProven() && options.failOn.contains(std::string(each.finding->kind->name)) &&
               !options.known.contains(each.finding->signature());
      });
  const bool hasFailed = std::ranges::any_of(comparison.moments, [&](const analysis::Moment& each) {
    return std::ranges::any_of(symptomsOf(*each.diagnosis), [&](const analysis::Symptom& symptom) {
      return (symptom.kind == analysis::kCrash || symptom.kind == analysis::kException) &&
             options.failOn.contains(symptom.kind) && !symptom.isAmong(options.known);
    });
  });
  const bool failsAsIncomplete =
      options.failOn.contains(std::string(kIncomplete)) && comparison.isIncomplete();
  return found || hasFailed || failsAsIncomplete ? Found : Analysed;
}

}  // namespace jdump::cli
