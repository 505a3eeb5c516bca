#include "watch/record.h"

#include <fmt/core.h>

#include <sstream>

#include "report/compare/comparison.h"
#include "report/formats.h"
#include "report/wording/escaping.h"

namespace jdump::watch {
namespace {

std::string reportOn(const analysis::Diagnosis& diagnosis, std::string_view format,
                     ReportContent view) {
  std::ostringstream out;
  std::ranges::find(report::reportFormats(), format, &report::ReportFormat::name)
      ->write({diagnosis, view, selectThreads(diagnosis, view, {}, {})}, out);
  return std::move(out).str();
}

std::string reportOn(const analysis::Comparison& comparison, report::ComparisonWriter write) {
  std::ostringstream out;
  write({comparison}, out);
  return std::move(out).str();
}

}  // namespace

Record Record::of(const analysis::Diagnosis& diagnosis, std::string occasion) {
  return {std::move(occasion), analysis::Incident::of(diagnosis, ""),
          reportOn(diagnosis, "text", ReportContent::Summary),
          reportOn(diagnosis, "html", ReportContent::Threads)};
}

Record Record::of(const analysis::Comparison& comparison, std::set<analysis::Symptom> symptoms,
                  std::string occasion) {
  const analysis::Diagnosis& last = comparison.last();
  Record record = of(last, std::move(occasion));
  record.incident.symptoms = analysis::symptomsOf(std::move(symptoms), std::nullopt);
  // Only the report on one dump has a finding's causes.
  if (const analysis::Finding* worst = last.verdict.finding;
      worst != nullptr && record.incident.symptoms.contains(symptomOf(*worst)))
    return record;
  record.text = reportOn(comparison, report::writeComparisonText);
  record.page = reportOn(comparison, report::writeComparisonHtml);
  const auto& stuck = comparison.worstStuck;
  record.incident.test = analysis::findRunningTests(
                             stuck ? stuck->place.threads : std::vector<JavaThread>(), last.threads)
                             .blamed;
  if (record.incident.test)
    record.text += fmt::format("{:<11}{}\n", "Test", report::printable(*record.incident.test));
  return record;
}

}  // namespace jdump::watch
