
#include "report/formats.h"
#include "report/text/crash.h"
#include "report/text/task_groups.h"
#include "report/text/thread_groups.h"
#include "report/text/verdict.h"
#include "report/wording/phrases.h"

namespace jdump::report {
namespace {

void writeText(const Report& report, std::ostream& out) {
  const TextStyler& styler = terminalStyler(report.color);
  const analysis::Diagnosis& diagnosis = report.diagnosis;
  VerdictText verdict(report, analysis::kMostFindings, styler);
  const auto paragraph = [&](const std::string& lines) {
    out << (lines.empty() ? "" : "\n") << lines;
  };
  out << verdict.headlines << verdict.process << verdict.warnings;
  paragraph(verdict.cause);
  paragraph(verdict.crash);
  for (const VerdictText::OfFinding& finding : verdict.findings) {
    paragraph(finding.heading + finding.body);
  }
  paragraph(verdict.moreFindings);
  paragraph(verdict.contention);
  if (report.view == ReportContent::Threads && report.isFiltered)
    verdict.rows.push_back(
        {"Shown", counted(report.threads.size(), "thread") + ", by the filters"});
  writeRows(verdict.rows, out);
  if (report.view == ReportContent::Summary) return;
  const auto registers = [&] {
    if (diagnosis.hasCrashed()) writeRegisters(diagnosis.dump.crash()->registers, out);
  };
  if (report.view == ReportContent::Info) return writeRows(infoRows(report), out), registers();
  for (const analysis::ThreadGroup& group :
       analysis::foldInReportOrder(diagnosis, report.threads, report.detail)) {
    out << '\n';
    writeThreadGroup(report, group, styler, out);
  }
  if (diagnosis.tasks != nullptr && report.view == ReportContent::Threads && !report.isFiltered)
    writeTaskGroups(*diagnosis.tasks, out);
  registers();
}

}  // namespace

ReportFormat textFormat() {
  return {.name = "text",
          .write = writeText,
          .showsVerdict = true,
          .showsLocals = true,
          .isForTerminal = true};
}

}  // namespace jdump::report
