#include "hotspot/error_log/reader.h"

#include <deque>

#include "hotspot/error_log/log_facts.h"
#include "hotspot/error_log/log_frames.h"
#include "spi/recorded.h"

namespace jdump::hotspot {
namespace {

Problem lacking(std::string message, std::string hint = "") {
  return {ProblemKind::Unavailable, std::move(message), std::move(hint)};
}

class LoggedRuntime final : public backend::Runtime {
 public:
  /// Gives the dump its native threads, and its crash a thread.
  LoggedRuntime(const LogText& log, backend::Dump& dump) : description_(vmIn(log)) {
    const JavaStack unknown{
        .frames = {},
        .nativeFrames = {},
        .end = StackEnd::Unreadable,
        .problems = {lacking("a log has only the stack of the thread that crashed")}};
    for (LoggedThread& logged : threadsIn(log)) {
      logged.facts.id = -1 - std::ssize(owned_);
      const JavaThread thread(owned_.emplace_back(
          logged.facts, logged.isCurrent ? frames_.read(log, logged.isInNative) : unknown));
      (thread.isNative() ? dump.nativeThreads : threads_).push_back(thread);
      if (!logged.isCurrent) continue;
      dump.crash->thread = thread;
      dump.crash->osThreadId = thread.osThreadId();
    }
  }

  const RuntimeDescription& description() const override { return description_; }
  std::span<const JavaThread> threads() const override { return threads_; }
  Result<std::vector<OwnedSynchronizer>> ownedSynchronizers() const override {
    return lacking("a log has no heap");
  }
  Result<std::optional<Safepoint>> safepoint() const override {
    return lacking("it is not read from a log");
  }
  std::vector<Problem> problems() const override { return {}; }

 private:
  RuntimeDescription description_;
  LogFrames frames_;
  std::deque<spi::RecordedThread> owned_;
  std::vector<JavaThread> threads_;
};

}  // namespace

bool isErrorLog(std::string_view file) { return LogText::isLog(file); }

backend::Dump readErrorLog(std::string_view file) {
  const LogText log(file);
  backend::Dump dump;
  dump.kind = DumpKind::ErrorLog;
  dump.time = timeIn(log);
  dump.image = std::make_unique<spi::RecordedImage>(processIn(log));
  dump.crash = crashIn(log);
  dump.runtime = std::make_unique<LoggedRuntime>(log, dump);
  if (dump.image->facts().isTruncated)
    dump.problems.push_back(
        lacking("the log is cut short", "look for the whole hs_err_pid file, or for the core"));
  if (log.isFollowedByAnother())
    dump.problems.push_back(lacking("the file holds several logs, and only the first was read",
                                    "give each a file of its own"));
  return dump;
}

}  // namespace jdump::hotspot
