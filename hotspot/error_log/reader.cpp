// The hs_err_pid.log that HotSpot writes as it dies.
#include "hotspot/error_log/log_evidence.h"
#include "hotspot/error_log/log_facts.h"
#include "hotspot/error_log/log_frames.h"
#include "runtime/text/recorded_dump.h"
#include "spi/text_format.h"

namespace jdump::hotspot {
namespace {

using runtime::notRecorded;

class LoggedRuntime final : public runtime::RecordedRuntime {
 public:
  /// Gives the dump its native threads, and its crash a thread.
  LoggedRuntime(const LogText& log, backend::Dump& dump)
      : RecordedRuntime(parseVmDescription(log)) {
    JavaStack unknown;
    runtime::breakOff(unknown, "a log has only the stack of the thread that crashed");
    std::int64_t madeUpId = 0;
    for (LoggedThread& logged : parseThreads(log)) {
      logged.facts.id = --madeUpId;
      const JavaThread thread(add(
          {logged.facts, logged.isCurrent ? parseStack(log, logged.isInNative, methods_) : unknown},
          dump));
      if (!logged.isCurrent) continue;
      dump.crash->thread = thread;
      dump.crash->osThreadId = thread.osThreadId();
    }
    noteSkippedThreads(countSkippedThreads(log), dump);
  }

 private:
  runtime::MethodPool methods_;
};

Problem whyPartial(const LogText& log) {
  if (const auto path = pathOfWholeLog(log))
    return notRecorded("this is only the summary that the VM prints; it saved the log as " + *path);
  return notRecorded("the log is cut short", "look for the whole hs_err_pid file, or for the core");
}

backend::Dump readErrorLog(std::string_view file) {
  const LogText log(file);
  backend::Dump dump;

  dump.time = parseTime(log);
  dump.image = std::make_unique<runtime::RecordedImage>(parseProcess(log));
  dump.crash = parseCrash(log);
  dump.runtime = std::make_unique<LoggedRuntime>(log, dump);
  addNativeShortage(log, *dump.crash);
  addLoggedEvidence(log, dump.image->facts().architecture, *dump.crash);
  if (dump.image->facts().isTruncated) dump.problems.push_back(whyPartial(log));
  if (log.isFollowedByAnother())
    dump.problems.push_back(notRecorded("the file holds several logs, and only the first was read",
                                        "give each a file of its own"));
  return dump;
}

}  // namespace

spi::TextFormat errorLogFormat() {
  return {.format = {.kind = DumpKind::ErrorLog,
                     .id = "hs_err",
                     .name = "hs_err log",
                     .hasMemory = false,
                     .hasAllStacks = false},
          .article = "an",
          .recognizes = LogText::isLog,
          .read = readErrorLog};
}

}  // namespace jdump::hotspot
