#include "cli/help.h"

#include <fmt/core.h>

#include <sstream>

#include "cli/option_table.h"
#include "jdump/jdump.h"
#include "report/jvm_list.h"

namespace jdump::cli {
namespace {

constexpr std::string_view kUsage = R"(Usage: jdump-analyze [COMMAND] DUMP [OPTIONS]
       jdump-analyze [COMMAND] --pid PID [OPTIONS]
)";

constexpr std::string_view kIntroduction = R"(
Says what the threads of a dead or hung JVM were doing, from its core dump, a
thread dump, its hs_err log, its javacore, or the live process. A dump may be
compressed or in an archive, and "-" is standard input.

Commands, each of which has a --help of its own:
)";

constexpr std::string_view kFirstSteps =
    R"(jdump-analyze says why a JVM hangs, crashed or ran out of memory. Name a dump or a JVM:

  jdump-analyze FILE              a core, heap dump, thread dump, hs_err log or javacore
  jdump-analyze --pid PID         a live JVM, by its pid or a part of its main class
  jdump-analyze memory --pid PID  where its memory has gone
  jdump-analyze --help            all commands and options

)";

constexpr std::string_view kEpilogue = R"(
Exit status: 0 analysed, 1 a --fail-on kind was found, 2 wrong usage,
3 the input could not be analysed, or the report could not be written.

Examples:
  jdump-analyze core.1234
  jdump-analyze core.1234 --thread 'http-*' --state BLOCKED
  jdump-analyze --pid 1234
  jdump-analyze watch --fail-on crash,deadlock --timeout 20m -- ./gradlew test
  jdump-analyze compare --pid 1234 --count 3 --interval 5
  jdump-analyze deadlocks core.1234 --format json --fail-on deadlock
  jdump-analyze core.1234 --format html -o report.html
  jdump-analyze memory core.1234
  jdump-analyze objects core.1234 '*Session'
  jdump-analyze inspect core.1234 0xffd25fb8 --depth 2
  coredumpctl dump java | jdump-analyze slim - -o ticket.core
  jdump-analyze triage build/ --format junit -o crashes.xml --fail-on crash
)";

std::string usageOf(const commands::Command& command) {
  return fmt::format("jdump-analyze {}{}{} [OPTIONS]", command.name,
                     command.usage.empty() ? "" : " ", command.usage);
}

}  // namespace

std::string helpForAll() {
  std::ostringstream help;
  help << kUsage;
  for (const commands::Command& command : commands::allCommands()) {
    const bool takesOneDump = command.usage == "DUMP" || command.usage == "CORE";
    if (!takesOneDump) help << "       " << usageOf(command) << '\n';
  }
  help << kIntroduction;
  for (const commands::Command& command : commands::allCommands()) {
    help << fmt::format("  {:<11}{}\n", command.name, command.summary);
  }
  help << '\n' << describeOptions(commands::allCommands()) << kEpilogue;
  return help.str();
}

std::string helpForNewcomer() {
  std::ostringstream help;
  help << kFirstSteps;
  report::writeJvmsText(listJvms(), help);
  return help.str();
}

std::string helpFor(const commands::Command& command) {
  std::ostringstream help;
  help << fmt::format("Usage: {}\n\n{}: {}\n\n", usageOf(command), command.name, command.summary)
       << describeOptions({&command, 1});
  return help.str();
}

}  // namespace jdump::cli
