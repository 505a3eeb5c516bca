#include <fmt/core.h>

#include <utility>

#include "report/escaping.h"
#include "report/text_health.h"
#include "report/text_threads.h"
#include "report/text_verdict.h"

namespace jdump::report {
namespace {

void writeInfo(const analysis::Diagnosis& diagnosis, std::ostream& out) {
  out << '\n';
  if (diagnosis.runtime) {
    const RuntimeDescription& vm = diagnosis.runtime->description();
    if (vm.collector) writeRow("Collector", printable(*vm.collector), out);
    if (vm.maxHeapBytes && !diagnosis.health.heap)
      writeRow("Heap", "at most " + sizeText(*vm.maxHeapBytes), out);
    if (!diagnosis.safepoint)
      writeRow("Safepoint", "unknown: " + describe(diagnosis.safepoint.problem()), out);
    std::string_view label = "Options";
    for (const std::string& option : vm.options) {
      writeRow(std::exchange(label, ""), printable(option), out);
    }
  }
  if (const auto image = diagnosis.dump.image()) {
    const std::size_t threads = image->threads().size();
    writeRow("Process",
             printable(image->architecture()) +
                 (threads != 0 ? ", " + counted(threads, "native thread") : ""),
             out);
    std::string_view label = "Modules";
    for (const ImageModule& module : image->modules()) {
      writeRow(std::exchange(label, ""),
               fmt::format("{:#014x}  {}", module.base, printable(module.path)), out);
    }
  }
}

}  // namespace

void writeText(const Report& report, std::ostream& out) {
  const analysis::Diagnosis& diagnosis = report.diagnosis;
  const Pen pen(report.color);
  writeVerdict(diagnosis, report.view == analysis::View::Info, pen, out);
  if (report.view == analysis::View::Info) return writeInfo(diagnosis, out);
  if (report.view == analysis::View::Threads && report.isFiltered) {
    writeRow("Shown", counted(report.threads.size(), "thread") + ", by the filters", out);
  }
  for (const analysis::ThreadGroup& group :
       analysis::groupForReading(diagnosis, report.threads, report.detail)) {
    writeThreadGroup(report, group, pen, out);
  }
}

}  // namespace jdump::report
