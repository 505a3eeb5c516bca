#include "watch/watch.h"

#include "commands/parts/detail.h"
#include "commands/parts/fail_on.h"
#include "commands/parts/inputs.h"
#include "commands/parts/messages.h"

namespace jdump::commands {
namespace {

constexpr const char* kUsualFolder = "jdump-evidence";

ExitStatus watchJvms(const Arguments& given) {
  if (given.has("pid") == !given.operands.empty())
    throw UsageError("give watch either a command, after --, or a JVM that runs, with --pid");
  const watch::WatchOptions options{.folder = given.text("dir").value_or(kUsualFolder),
                                    .isFolderAskedFor = given.has("dir"),
                                    .timeout = given.duration("timeout"),
                                    .failOn = parseFailurePolicy(given),
                                    .content = parseDetail(given),
                                    .say = printMessage};
  if (options.timeout && options.timeout->count() == 0)
    throw UsageError("--timeout must be more than 0");
  return static_cast<ExitStatus>(given.has("pid")
                                     ? watch::watchProcess(*Inputs::one(given).processId, options)
                                     : watch::watchCommand(given.operands, options));
}

}  // namespace

Command watchCommand() {
  const Options own{
      {"dir", "DIR", std::string("where the evidence goes (default ") + kUsualFolder + ")"},
      {"timeout", "SECONDS", "then compare every JVM, and end the command; 20m is 20 minutes"},
      {"pid", "PID", "in place of a command: a JVM that runs, which is never ended"},
      {"locals", "", "keep each frame's this, arguments and locals in the slim cores"},
      {"secrets", "", "show and keep the SQL, URL or command line for which a thread waits"}};
  return {
      .name = "watch",
      .usage = "-- COMMAND...",
      .summary = "run it, and keep the evidence if a JVM hangs, crashes or nears its memory limit",
      .options = own + tracingOptions() + failureOptions(),
      .run = watchJvms};
}

}  // namespace jdump::commands
