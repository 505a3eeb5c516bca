#include "jdump/analysis.h"

#include <algorithm>

#include "analysis/findings/finding_kinds.h"
#include "report/compare/comparison.h"
#include "report/formats.h"
#include "report/heap.h"
#include "report/text/verdict.h"
#include "report/triage/triage.h"
#include "util/unreachable.h"

namespace jdump {
namespace {

Problem noSuchFormat(const std::string& name) {
  return {ProblemKind::Unavailable, "there is no format \"" + name + "\" for that", ""};
}

analysis::View viewOf(ReportOptions::Content content) {
  switch (content) {
    case ReportOptions::Content::Threads: return analysis::View::Threads;
    case ReportOptions::Content::Deadlocks: return analysis::View::Deadlocks;
    case ReportOptions::Content::Info: return analysis::View::Info;
  }
  util::unreachable();
}

}  // namespace

Analysis::Analysis(const Dump& dump, const AnalysisOptions& options)
    : diagnosis_(std::make_shared<const analysis::Diagnosis>(
          dump, analysis::Diagnosis::Effort{options.locks, true, options.heap, options.secrets})) {}

std::string Analysis::headline() const {
  return report::headlineOf(*diagnosis_, report::TextStyler());
}

bool Analysis::isComplete() const { return !diagnosis_->isIncomplete(); }
std::vector<Problem> Analysis::problems() const { return diagnosis_->problems; }

std::vector<FindingSummary> Analysis::findings() const {
  std::vector<FindingSummary> all;
  for (const analysis::Finding& finding : diagnosis_->findings) {
    const analysis::Explanation* explanation = finding.explanation();
    all.push_back({std::string(finding.kind->name), finding.signature(), report::summaryOf(finding),
                   finding.threads, finding.blocked,
                   explanation != nullptr ? explanation->holders : std::vector<Holder>()});
  }
  return all;
}

std::optional<std::string> Analysis::crashSignature() const {
  return diagnosis_->hasCrashed() ? std::optional(diagnosis_->crashSignature->text) : std::nullopt;
}

std::optional<Problem> Analysis::writeReport(std::ostream& out,
                                             const ReportOptions& options) const {
  const auto formats = report::reportFormats();
  const auto format = std::ranges::find(formats, options.format, &report::ReportFormat::name);
  if (format == formats.end()) return noSuchFormat(options.format);
  analysis::ThreadFilter filter{options.threads, {}, options.frames};
  for (const std::string& given : options.states) {
    const auto name = analysis::ThreadFilter::stateNamed(given);
    if (!name) return Problem{ProblemKind::Unavailable, "there is no state \"" + given + '"', ""};
    filter.states.push_back(*name);
  }
  const analysis::View view = viewOf(options.content);
  const StackDetail detail{.locals = options.locals, .nativeFrames = options.mixed};
  format->write({*diagnosis_, view, selectThreads(*diagnosis_, view, filter, detail), detail,
                 !filter.isEmpty()},
                out);
  return std::nullopt;
}

std::optional<Problem> writeComparison(std::span<const NamedDump> dumps, std::ostream& out,
                                       const std::string& format) {
  if (!report::comparisonFormats().contains(format)) return noSuchFormat(format);
  try {
    report::comparisonFormats().at(format)({analysis::Comparison(dumps, HeapTracing::Auto)}, out);
    return std::nullopt;
  } catch (const std::runtime_error& refusal) {
    return Problem{ProblemKind::Unavailable, refusal.what(), ""};
  }
}

std::optional<Problem> writeTriage(std::span<const NamedDump> dumps, std::ostream& out,
                                   const std::string& format) {
  if (!report::triageFormats().contains(format)) return noSuchFormat(format);
  analysis::Evidence evidence;
  for (const auto& [name, dump] : dumps) {
    evidence.incidents.push_back(analysis::Incident::of(analysis::Diagnosis(dump, {}), name));
  }
  report::triageFormats().at(format)(analysis::Triage(std::move(evidence), {}), out);
  return std::nullopt;
}

std::optional<Problem> writeMemory(const Dump& dump, std::ostream& out, const std::string& format) {
  if (format != "text" && format != "json") return noSuchFormat(format);
  const auto runtime = dump.runtime();
  const auto use = runtime ? runtime->memoryUse() : runtime.problem();
  if (!use) return use.problem();
  (format == "json" ? report::writeMemoryJson : report::writeMemoryText)(*use, out);
  return std::nullopt;
}

}  // namespace jdump
