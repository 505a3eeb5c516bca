#include "cli/compare_command.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/findings/finding_kinds.h"
#include "cli/progress.h"
#include "report/wording/phrases.h"

namespace jdump::cli {
namespace {

std::vector<analysis::Moment> readMoments(const Options& options) {
  constexpr std::size_t kMostDumps = 200;
  std::vector<analysis::Moment> moments;
  for (const std::filesystem::path& path : options.paths) {
    const std::string name =
        options.processId ? fmt::format("capture {}", moments.size() + 1) : path.string();
    const auto add = [&](const std::string& member, const Result<Dump>& dump) {
      const std::string whole = pathOfMember(name, member);
      if (!dump) throw std::runtime_error(whole + ": " + report::describe(dump.problem()));
      if (moments.size() == kMostDumps)
        throw std::runtime_error(fmt::format("at most {} dumps can be compared", kMostDumps));
      moments.push_back(
          {whole, std::make_unique<analysis::Diagnosis>(
                      *dump, analysis::Diagnosis::Effort{.tracing = options.tracing})});
    };
    if (const auto whyNone = openEach(path, withProgress(options.open), add))
      throw std::runtime_error(name + ": " + report::describe(*whyNone));
  }
  clearProgress();
  return moments;
}

}  // namespace

ExitStatus runCompare(const Options& options) {
  const analysis::Comparison comparison(readMoments(options), options.tracing);
  if (!reportShowsWarnings(options, options.writeComparison == report::writeComparisonText))
    warnOf(comparison.problems);
  writeOutput(options, options.paths, [&](std::ostream& out) {
    options.writeComparison({comparison, wantsColor(options)}, out);
  });
  const bool found =
      std::ranges::any_of(comparison.findings, [&](const analysis::FindingHistory& each) {
        return (each.course == analysis::FindingHistory::Course::Persists ||
                each.finding->isDeadlock()) &&
               options.failOn.contains(std::string(each.finding->kind->name)) &&
               !options.known.contains(each.finding->signature());
      });
  const bool failsAsIncomplete =
      options.failOn.contains(std::string(kIncomplete)) && comparison.isIncomplete();
  return found || failsAsIncomplete ? Found : Analysed;
}

}  // namespace jdump::cli
