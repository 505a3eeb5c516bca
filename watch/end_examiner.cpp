#include "watch/end_examiner.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <fstream>
#include <sstream>
#include <thread>

#include "api/live_jvm.h"
#include "api/slim_capture.h"
#include "report/wording/escaping.h"
#include "spi/signals.h"
#include "watch/bounded_capture.h"

namespace jdump::watch {
namespace {

namespace live = readers::live;
using analysis::Symptom;

bool hasFailed(const Dump& dump) {
  if (dump.crash()) return true;
  const auto runtime = dump.runtime();
  const Health health = runtime ? runtime->health() : Health();
  return health.heapErrors + health.metaspaceErrors + health.unexplainedErrors != 0;
}

Symptom symptomOf(std::string_view kind, const std::string& signature) {
  return {std::string(kind), signature, false};
}

}  // namespace

std::optional<std::uint64_t> EndExaminer::readMemoryLimit() const {
  std::optional<MemoryLimit> limit;
  api::glanceAt(openLiveJvm(jvm_.processId), [&](const Dump& dump) {
    if (const auto runtime = dump.runtime())
      limit = runtime->health().process.value_or(ProcessSize()).limit;
  });
  return limit && limit->source != MemoryLimit::Source::Machine ? std::optional(limit->bytes)
                                                                : std::nullopt;
}

void EndExaminer::accountForMemory() {
  const Symptom killed = symptomOf("memory", "memory: killed near the limit");
  const std::string who =
      fmt::format("MEMORY  {} (pid {})", report::printable(jvm_.application), jvm_.processId);
  if (!account_)
    account_ = {
        "memory", incidentOf(killed),
        who + " came near its limit of memory, and ended before an account could be taken\n"};
  isAccountDue_ = true;
  const HeapTracing heap =
      options_.content.heap == HeapTracing::Never ? HeapTracing::Never : HeapTracing::Always;
  Capture taken = captureWithinBounds(openLiveJvm(jvm_.processId), options_.content, heap,
                                      live::Urgency::LastChance);
  isAccountDue_ = false;
  Record record = Record::of(*taken.diagnosis, "memory");
  record.dump = std::move(taken.core);
  // Whatever else one capture shows may pass.
  std::erase_if(record.incident.symptoms,
                [](const Symptom& each) { return each.kind != "memory"; });
  if (!record.incident.symptoms.empty()) {
    account_.reset();
    return evidence_.keep(std::move(record));
  }
  std::ostringstream account;
  if (!writeMemory(taken.diagnosis->dump, account)) record.text = std::move(account).str();
  record.text.insert(0, who + " was killed. This is its memory as it came near its limit:\n\n");
  record.incident.symptoms = {killed};
  account_ = std::move(record);
}

bool EndExaminer::hasErrorLog() const {
  if (jvm_.vm != "HotSpot") return false;
  const std::vector<std::filesystem::path> found = logs_.find();
  return !found.empty() && found.front().extension() != ".hprof";
}

void EndExaminer::examineEnd(const live::Ending& ending) {
  const bool isExit = WIFEXITED(ending.waitStatus);
  live::LiveProcess process = openLiveJvm(jvm_.processId);
  process.setEnding(ending);
  // Most exits are healthy, and are not to be held up.
  bool isFailure = !isExit;
  if (isExit) api::glanceAt(process, [&](const Dump& dump) { isFailure = hasFailed(dump); });
  if (!isFailure) return;
  if (!isExit && !ending.signal) return examineRemains(ending.waitStatus);
  Capture taken = captureWithinBounds(process, options_.content, options_.content.heap,
                                      live::Urgency::LastChance);
  const analysis::Diagnosis& diagnosis = *taken.diagnosis;
  if (isExit && diagnosis.findings.empty() && !diagnosis.isIncomplete()) return;
  Record record = Record::of(diagnosis, diagnosis.dump.crash() ? "crash" : "memory");
  // OpenJ9 writes a javacore while the thread that ran out of memory still has its stack.
  for (const std::filesystem::path& path : logs_.find()) {
    if (record.incident.test) break;
    if (const auto log = open(path); log && log->crash())
      record.nameTest(analysis::diagnose(*log, {.heap = HeapTracing::Never}).tests.blamed);
  }
  record.dump = std::move(taken.core);
  if (ending.waitStatus != 0) return evidence_.keep(std::move(record));
  evidence_.keepIfCommandFails(std::move(record));
}

void EndExaminer::examineRemains(std::optional<int> waitStatus) {
  const int signal = waitStatus && WIFSIGNALED(*waitStatus) ? WTERMSIG(*waitStatus) : 0;
  if (keepLog(waitStatus.value_or(0) != 0, true)) return;
  if (signal == SIGKILL && account_) return evidence_.keep(std::move(*account_));
  // It is not traced during a capture, so how it ended is not known.
  if (!waitStatus && isAccountDue_) return evidence_.keepIfCommandFails(std::move(*account_));
  if (!isCrashSignal(signal)) return;
  const std::string name = spi::SignalInfo{signal}.name();
  evidence_.keep(
      {"crash",
       incidentOf(symptomOf(analysis::kCrash, std::string(analysis::kUnknownCause) + name)),
       fmt::format("CRASH  {} (pid {}) died of {}, in a thread that was not being traced, and left "
                   "no log\n",
                   report::printable(jvm_.application), jvm_.processId, name)});
}

analysis::Incident EndExaminer::incidentOf(const Symptom& symptom) const {
  analysis::Incident incident;
  incident.pid = jvm_.processId;
  incident.time = api::timeNow();
  incident.symptoms = {symptom};
  return incident;
}

// Under -Xrs the signal would end the JVM.
void EndExaminer::askForThreadDump() {
  const std::string caught = live::statusField(
      live::readProcFile(live::pathInProc(jvm_.processId, "status")).value_or(""), "SigCgt");
  if ((std::strtoull(caught.c_str(), nullptr, 16) >> (SIGQUIT - 1) & 1) == 0 ||
      kill(jvm_.processId, SIGQUIT) != 0)
    return;
  std::this_thread::sleep_for(std::chrono::seconds(2));
  if (!keepLog(true, false))
    options_.say(
        fmt::format("pid {} was asked to print a thread dump; give its output to jdump-analyze",
                    jvm_.processId));
}

/// Returns whether there is one. An OutOfMemoryError may have been caught.
bool EndExaminer::keepLog(bool countsInAnyCase, bool needsCrash) {
  for (const std::filesystem::path& path : logs_.find()) {
    const MemoryBound bound;
    const auto dump = open(path, {.threads = 1});
    if (!dump || (needsCrash && !dump->crash())) continue;
    Record record = Record::of(analysis::diagnose(*dump, {.heap = options_.content.heap}),
                               needsCrash ? "crash" : "timeout");
    record.incident.pid = record.incident.pid.value_or(jvm_.processId);
    std::ostringstream copy;
    if (dump->format().hasObjects) {
      static_cast<void>(slim(path, copy, options_.content, {.threads = 1}));
    } else {
      copy << std::ifstream(path, std::ios::binary).rdbuf();
      record.dumpSuffix = ".log";
    }
    record.dump = std::move(copy).str();
    const bool mayBeCaught = dump->crash() && dump->crash()->cause == Crash::Cause::OutOfMemory &&
                             dump->kind() != DumpKind::ErrorLog;
    countsInAnyCase || !mayBeCaught ? evidence_.keep(std::move(record))
                                    : evidence_.keepIfCommandFails(std::move(record));
    return true;
  }
  return false;
}

bool isCrashSignal(int signal) {
  return std::ranges::count(std::array{SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGSYS},
                            signal) != 0;
}

}  // namespace jdump::watch
