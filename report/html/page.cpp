#include <fmt/format.h>

#include <sstream>

#include "report/formats.h"
#include "report/html/page_parts.h"
#include "report/text/crash.h"
#include "report/text/cycle.h"
#include "report/text/explanation.h"
#include "report/text/verdict.h"
#include "report/wording/phrases.h"

namespace jdump::report {
namespace {

// CMake makes a string of the file.
constexpr std::string_view kScript =
#include "page.js.inc"
    ;

void writeVerdictSection(const Report& report, const PageStyler& styler, std::ostream& out) {
  constexpr std::size_t kMostDrawn = 100;
  const VerdictText verdict(report, kMostDrawn, styler);
  const auto write = [&](std::string_view opening, const std::string& marked) {
    writeElement(opening, styler.withNamesLinked(marked), out);
  };
  out << "<section id=\"verdict\">\n";
  write("h1", verdict.headlines);
  write("p class=\"process\"", verdict.process);
  write("p class=\"warnings\"", verdict.warnings);
  write("pre class=\"card\"", verdict.cause);
  write("pre class=\"card\"", verdict.crash);
  for (const auto& [finding, heading, body] : verdict.findings) {
    out << "<article class=\"card\">\n";
    write("h3", heading);
    if (finding->cycle() != nullptr) writeGraph(*finding, styler, out);
    const bool isAllInGraph = finding->cycle() != nullptr && finding->pools().empty();
    write("pre", isAllInGraph ? otherThreadsLine("Stuck because of this", finding->blocked, {}) +
                                    causesText(*finding)
                              : body);
    out << "</article>\n";
  }
  write("p", verdict.moreFindings);
  if (report.diagnosis.hasCrashed()) {
    std::ostringstream registers;
    writeRegisters(report.diagnosis.dump.crash()->registers, registers);
    write("pre class=\"card\"", registers.str().erase(0, 1));
  }
  write("pre class=\"card\"", verdict.contention);
  Rows rows = verdict.rows;
  for (auto& [label, text] : rows) {
    text = styler.withNamesLinked(text);
  }
  writeRowTable(rows, out);
  out << "</section>\n";
}

void writeLocks(const Report& report, const PageStyler& styler, std::ostream& out) {
  constexpr std::size_t kMostWaiters = 8;
  const auto& locks = report.diagnosis.contendedLocks;
  const auto linked = [&](const std::vector<JavaThread>& threads) {
    return toHtml(
        quoted(threads, kMostWaiters, [&](JavaThread each) { return styler.linkedName(each); }));
  };
  out << "<section id=\"locks\"><h2>" << counted(locks.size(), "contended lock") << "</h2>\n"
      << "<table class=\"locks\"><tr><th>Lock</th><th>Owner</th><th>Waiters</th></tr>\n";
  for (const analysis::ContendedLock& lock : analysis::firstFew(locks, kMostLocksOnPage)) {
    out << fmt::format(R"(<tr id="lock-{:#x}" tabindex="-1"><td>{}</td><td>{}</td><td>{})",
                       lock.object.address(), toHtml(describe(lock)),
                       lock.readers.empty() ? toHtml(lockOwnerText(lock, styler))
                                            : "held for reading by " + linked(lock.readers),
                       linked(lock.waiters));
    if (lock.waiters.size() > 1 && !report.threads.empty())
      out << fmt::format(R"( · <a href="#waiters-{:#x}">show all {}</a>)", lock.object.address(),
                         lock.waiters.size());
    out << "</td></tr>\n";
  }
  out << "</table>\n";
  if (locks.size() > kMostLocksOnPage)
    writeElement("p", "and " + counted(locks.size() - kMostLocksOnPage, "more lock"), out);
  out << "</section>\n";
}

void writeHtml(const Report& report, std::ostream& out) {
  const PageStyler styler(report);
  const bool hasLocks = !report.diagnosis.contendedLocks.empty();
  const bool hasThreads = !report.threads.empty();
  const std::optional<MemoryUse>& memory = report.diagnosis.memory.use;
  writePageHead(headlinesOf(report.diagnosis, TextStyler()) + "· " + processLine(report.diagnosis),
                out);
  out << R"(<body><nav aria-label="Sections"><b>jdump</b> <a href="#verdict">Verdict</a> )"
      << (memory ? R"(<a href="#memory">Memory</a> )" : "")
      << (hasThreads ? R"(<a href="#threads">Threads</a> )" : "")
      << (hasLocks ? R"(<a href="#locks">Locks</a> )" : "")
      << "<a href=\"#process\">Process</a></nav>\n<main>\n";
  writeVerdictSection(report, styler, out);
  if (memory) writeMemorySection(*memory, out);
  if (hasThreads) writeThreadList(report, styler, out);
  if (hasLocks) writeLocks(report, styler, out);
  out << "<section id=\"process\"><h2>Process</h2>\n";
  writeRowTable(infoRows(report), out);
  out << "</section>\n</main>\n";
  if (hasThreads) out << "<script>\n" << kScript << "</script>\n";
  out << "</body></html>\n";
}

}  // namespace

ReportFormat htmlFormat() {
  return {.name = "html",
          .write = writeHtml,
          .showsVerdict = true,
          .showsLocals = true,
          .isForTerminal = false};
}

}  // namespace jdump::report
