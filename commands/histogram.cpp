#include "commands/parts/heap_question.h"
#include "report/heap.h"

namespace jdump::commands {
namespace {

ExitStatus countObjects(const Arguments& given) {
  const HeapQuestion question(given);
  question.show(question.input().orRefuse(question.runtime().histogram()),
                report::writeHistogramText, report::writeHistogramJson);
  return Analysed;
}

}  // namespace

Command histogramCommand() {
  return {.name = "histogram",
          .usage = "CORE",
          .summary = "instances and bytes by class",
          .options = HeapQuestion::options(),
          .run = countObjects};
}

}  // namespace jdump::commands
