#include "commands/parts/heap_command.h"
#include "report/heap.h"

namespace jdump::commands {
namespace {

/// A slim core lacks them.
void addKeyPrefixes(JavaRuntime runtime, std::span<Holder> holders) {
  for (Holder& holder : holders) {
    if (!holder.keys || holder.keys->prefixLength == 0) continue;
    const Result<ObjectContents> key = runtime.inspect(holder.keys->example, 0);
    if (key && key->text) holder.keys->prefix = key->text->substr(0, holder.keys->prefixLength);
  }
}

/// What lies outside the heap is shown even if the heap cannot be traced.
ExitStatus showMemory(const Arguments& given) {
  const HeapCommand command(given);
  const Inputs& input = command.input();
  MemoryUse use = input.valueOrThrow(command.runtime().memoryUse());
  if (given.has("waste"))
    use.waste = input.valueOrThrow(input.valueOrThrow(command.runtime().heap()).waste());
  if (given.has("keys")) addKeyPrefixes(command.runtime(), use.holders);
  command.show(use, report::writeMemoryText, report::writeMemoryJson);
  return use.reachable ? Analysed : NotAnalysed;
}

}  // namespace

Command memoryCommand() {
  return {
      .name = "memory",
      .usage = "CORE",
      .summary = "where the process's memory has gone, in the heap and outside it",
      .options = HeapCommand::options() +
                 Options{{"waste", "",
                          "also duplicate strings and arrays, and empty or oversized collections"},
                         {"keys", "", "also the text with which the keys of a large map begin"}},
      .run = showMemory};
}

}  // namespace jdump::commands
