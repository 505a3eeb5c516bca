#include "commands/parts/thread_report.h"

namespace jdump::commands {

Command summaryCommand() {
  return {.name = "summary",
          .usage = "DUMP",
          .summary = "the verdict alone, with no stacks below it",
          .options = threadReportOptions(),
          .run = [](const Arguments& given) {
            return writeThreadReport(given, ReportContent::Summary);
          }};
}

}  // namespace jdump::commands
