#include "commands/parts/heap_question.h"
#include "report/heap.h"

namespace jdump::commands {
namespace {

/// What lies outside the heap is shown even if the heap cannot be traced.
ExitStatus showMemory(const Arguments& given) {
  const HeapQuestion question(given);
  const MemoryUse use = question.input().orRefuse(question.runtime().memoryUse());
  question.show(use, report::writeMemoryText, report::writeMemoryJson);
  return use.reachable ? Analysed : NotAnalysed;
}

}  // namespace

Command memoryCommand() {
  return {.name = "memory",
          .usage = "CORE",
          .summary = "who holds the heap, and what lies outside it",
          .options = HeapQuestion::options(),
          .run = showMemory};
}

}  // namespace jdump::commands
