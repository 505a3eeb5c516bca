#include <fmt/format.h>

#include "report/phrases.h"
#include "report/report.h"
#include "report/text_threads.h"
#include "report/text_verdict.h"

namespace jdump::report {
namespace {

void writeRows(const Rows& rows, std::ostream& out) {
  out << '\n';
  for (const auto& [label, text] : rows) {
    out << fmt::format("{:<11}{}\n", label, text);
  }
}

void writeWith(const Pen& pen, const Report& report, std::ostream& out) {
  const analysis::Diagnosis& diagnosis = report.diagnosis;
  VerdictText verdict(report, analysis::kMostFindings, pen);
  const auto paragraph = [&](const std::string& lines) {
    out << (lines.empty() ? "" : "\n") << lines;
  };
  out << verdict.headlines << verdict.process << verdict.warnings;
  paragraph(verdict.crash);
  for (const VerdictText::OfFinding& finding : verdict.findings) {
    paragraph(finding.heading + finding.body);
  }
  paragraph(verdict.moreFindings);
  paragraph(verdict.contention);
  if (report.view == analysis::View::Threads && report.isFiltered)
    verdict.rows.push_back(
        {"Shown", counted(report.threads.size(), "thread") + ", by the filters"});
  writeRows(verdict.rows, out);
  if (report.view == analysis::View::Info) return writeRows(infoRows(diagnosis), out);
  for (const analysis::ThreadGroup& group :
       analysis::groupForReading(diagnosis, report.threads, report.detail)) {
    out << '\n';
    writeThreadGroup(report, group, pen, out);
  }
}

}  // namespace

void writeText(const Report& report, std::ostream& out) {
  report.color ? writeWith(TerminalPen(), report, out) : writeWith(Pen(), report, out);
}

}  // namespace jdump::report
