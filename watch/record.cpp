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
  Record record{std::move(occasion), analysis::Incident::of(diagnosis, ""),
                reportOn(diagnosis, "text", ReportContent::Summary),
                reportOn(diagnosis, "html", ReportContent::Threads)};
  // The report seeks a test only if something is wrong.
  if (diagnosis.tests.all.empty() && !diagnosis.tests.blamed)
    record.nameTest(analysis::findRunningTests({}, diagnosis.threads).blamed);
  return record;
}

Record Record::of(const analysis::Comparison& comparison, std::set<analysis::Symptom> symptoms) {
  const analysis::Diagnosis& last = comparison.last();
  Record record = of(last, "hang");
  record.incident.symptoms = analysis::symptomsOf(std::move(symptoms), std::nullopt);
  // Only the report on one dump has a finding's causes.
  if (const analysis::Finding* worst = last.verdict.finding;
      worst != nullptr && record.incident.symptoms.contains(symptomOf(*worst)))
    return record;
  record.text = reportOn(comparison, report::writeComparisonText);
  record.page = reportOn(comparison, report::writeComparisonHtml);
  const auto& stuck = comparison.worstStuck;
  record.nameTest(analysis::findRunningTests(
                      stuck ? stuck->place.threads : std::vector<JavaThread>(), last.threads)
                      .blamed);
  return record;
}

void Record::nameTest(const std::optional<std::string>& test) {
  incident.test = test;
  if (test) text += fmt::format("{:<11}{}\n", "Test", report::printable(*test));
}

}  // namespace jdump::watch
