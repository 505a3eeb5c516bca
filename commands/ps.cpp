#include "commands/parts/output.h"
#include "report/jvm_list.h"

namespace jdump::commands {
namespace {

ExitStatus showJvms(const Arguments& given) {
  using Writer = decltype(&report::writeJvmsText);
  if (!given.operands.empty())
    throw UsageError("ps takes no dump, so leave out '" + given.operands.front() + "'");
  const auto write =
      choose<Writer>("format for ps", given.text("format").value_or("text"),
                     {{"text", report::writeJvmsText}, {"json", report::writeJvmsJson}});
  Output(given, Inputs()).write({}, [&](std::ostream& out) { write(listJvms(), out); });
  return Analysed;
}

}  // namespace

Command psCommand() {
  return {.name = "ps",
          .usage = "",
          .summary = "the JVMs on this machine, those in containers too",
          .options = Options{{"format", "NAME", "text (the default) or json"}} + Output::options(),
          .run = showJvms};
}

}  // namespace jdump::commands
