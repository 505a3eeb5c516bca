#include "watch/examiner.h"

#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <fstream>
#include <sstream>
#include <thread>

#include "analysis/findings/finding_kinds.h"
#include "analysis/threads/thread_classifier.h"
#include "api/capture.h"
#include "api/live_jvm.h"
#include "api/slim_capture.h"
#include "readers/files/mapped_file.h"
#include "readers/live/cgroups.h"
#include "readers/live/whole_core.h"
#include "report/wording/escaping.h"
#include "spi/signals.h"

namespace jdump::watch {
namespace {

namespace live = readers::live;
using analysis::Symptom;

/// While it lives, this process fails to allocate before it could get the JVM's container killed.
/// There is one at a time.
class MemoryBound {
 public:
  MemoryBound() {
    getrlimit(RLIMIT_DATA, &before_);
    const std::uint64_t own =
        1024 * live::numberAfter("\nVmData:", live::readProcFile("/proc/self/status").value_or(""));
    // The limit also counts the stack of the thread that traces, which is hardly touched.
    rlimit stack{};
    getrlimit(RLIMIT_STACK, &stack);
    const std::uint64_t untouched = std::min<std::uint64_t>(stack.rlim_cur, 64 << 20);
    const rlimit bound{std::min(before_.rlim_cur, own + untouched + live::freeMemory() / 4 * 3),
                       before_.rlim_max};
    setrlimit(RLIMIT_DATA, &bound);
  }
  MemoryBound(const MemoryBound&) = delete;
  MemoryBound& operator=(const MemoryBound&) = delete;
  ~MemoryBound() { setrlimit(RLIMIT_DATA, &before_); }

 private:
  static inline std::mutex mutex;

  std::scoped_lock<std::mutex> lock_{mutex};
  rlimit before_{};
};

/// It needs no disk.
Dump openBytes(const std::string& core) {
  const readers::Descriptor file(memfd_create("capture", MFD_CLOEXEC));
  const std::string path = fmt::format("/proc/self/fd/{}", file.number());
  live::requireWritten(std::ofstream(path, std::ios::binary) << core << std::flush);
  return spi::orThrow(open(path, {.threads = 1}));
}

/// Whether it sleeps, or waits for a thread that does.
bool restsOnSleep(JavaThread thread) {
  constexpr int kLongestChain = 64;
  analysis::ThreadAction action = analysis::actionOf(thread, thread.stack());
  for (int steps = 0; action.dependency && steps < kLongestChain; ++steps) {
    const JavaThread next = action.dependency->on;
    action = analysis::actionOf(next, next.stack());
  }
  return action.kind == analysis::ThreadAction::Kind::Sleeping;
}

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

Examiner::Capture Examiner::capture(const live::LiveProcess& process, HeapTracing heap,
                                    live::Urgency urgency) const {
  const MemoryBound bound;
  SlimOptions content = options_.content;
  content.heap = heap;
  std::string core = api::captureWithin(process, content, urgency);
  auto diagnosis = std::make_shared<analysis::Diagnosis>(
      analysis::diagnose(openBytes(core), {.heap = heap, .secrets = content.secrets}));
  return {std::move(core), std::move(diagnosis)};
}

bool Examiner::seeksPassingKinds() const {
  return std::ranges::any_of(analysis::findingKinds(), [&](const analysis::FindingKind& kind) {
    return kind.inCrash == analysis::FindingKind::InCrash::IsNotSought && !kind.isPermanent &&
           options_.failOn.kinds.contains(std::string(kind.name));
  });
}

void Examiner::look(Occasion occasion) {
  const std::optional<Capture> first = std::exchange(first_, std::nullopt);
  // To copy the heap stops the JVM for longer, so only the second capture may.
  const HeapTracing heap = first ? options_.content.heap : HeapTracing::Never;
  Capture taken = capture(openLiveJvm(jvm_.processId), heap,
                          occasion.isTimeout ? live::Urgency::LastChance : live::Urgency::Usual);
  if (first) return judge(*first, std::move(taken), occasion);
  const auto isNews = [&](const analysis::Finding& each) {
    return !reported_.contains(symptomOf(each)) &&
           (each.isPermanent() || options_.failOn.kinds.contains(std::string(each.kind->name)));
  };
  if (occasion.isTimeout || (seeksPassingKinds() && !occasion.hasChildJvm) ||
      taken.diagnosis->heap.hasFailed() || std::ranges::any_of(taken.diagnosis->findings, isNews))
    first_ = std::move(taken);
}

// A healthy build may show any other finding for minutes, and a slow test may sleep for as long.
std::set<Symptom> Examiner::symptomsThatCount(const analysis::Comparison& comparison,
                                              Occasion occasion) const {
  const auto isAsked = [&](std::string_view kind) {
    return !occasion.hasChildJvm &&
           (occasion.isTimeout || options_.failOn.kinds.contains(std::string(kind)));
  };
  std::set<Symptom> symptoms;
  for (const analysis::FindingHistory& each : comparison.findings) {
    if (each.isProven() && (each.finding->isPermanent() || isAsked(each.finding->kind->name)))
      symptoms.insert(symptomOf(*each.finding));
  }
  if (!isAsked(analysis::kStuck)) return symptoms;
  if (comparison.awaitedBySafepoint)
    symptoms.insert(analysis::stuckSymptomOf(*comparison.awaitedBySafepoint));
  for (const analysis::ProgressGroup& group : comparison.groupsOf(analysis::Progress::Stuck)) {
    if (!restsOnSleep(group.place.threads.front()))
      symptoms.insert(analysis::stuckSymptomOf(group.place));
  }
  return symptoms;
}

void Examiner::judge(const Capture& first, Capture second, Occasion occasion) {
  const analysis::Comparison comparison(
      {{"capture 1", first.diagnosis}, {"capture 2", second.diagnosis}}, HeapTracing::Never);
  std::set<Symptom> symptoms = symptomsThatCount(comparison, occasion);
  hasFoundFailingHang_ = evidence_.trips(symptoms, false);
  // The threads of a finding are stuck too, which says less.
  const auto isStuck = [](const Symptom& each) { return each.kind == analysis::kStuck; };
  if (!std::ranges::all_of(symptoms, isStuck)) std::erase_if(symptoms, isStuck);
  const bool isNews =
      std::ranges::any_of(symptoms, [&](const Symptom& each) { return !reported_.contains(each); });
  reported_.insert(symptoms.begin(), symptoms.end());
  if (symptoms.empty() ? !occasion.isTimeout : !isNews) return;
  for (analysis::Finding& finding : second.diagnosis->findings) {
    if (finding.mayPass() && comparison.elapsed && symptoms.contains(symptomOf(finding)))
      finding.secondLook = {analysis::Course::Persists, *comparison.elapsed};
  }
  Record record = symptoms.empty() ? Record::of(comparison.last(), "timeout")
                                   : Record::of(comparison, symptoms);
  if (symptoms.empty()) {
    record.incident.symptoms = analysis::symptomsOf({}, std::nullopt);
    record.text =
        fmt::format("TIMEOUT  {} (pid {}) ", report::printable(jvm_.application), jvm_.processId) +
        (occasion.hasChildJvm ? "has started another JVM, for which it may be waiting\n"
                              : "shows no hang, and may only be slow\n\n" + record.text);
  }
  record.dump = std::move(second.core);
  evidence_.keep(std::move(record));
}

std::optional<std::uint64_t> Examiner::readMemoryLimit() const {
  std::optional<MemoryLimit> limit;
  api::glanceAt(openLiveJvm(jvm_.processId), [&](const Dump& dump) {
    if (const auto runtime = dump.runtime())
      limit = runtime->health().process.value_or(ProcessSize()).limit;
  });
  return limit && limit->source != MemoryLimit::Source::Machine ? std::optional(limit->bytes)
                                                                : std::nullopt;
}

void Examiner::accountForMemory() {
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
  Capture taken = capture(openLiveJvm(jvm_.processId), heap, live::Urgency::LastChance);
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

void Examiner::examineEnd(const live::Ending& ending) {
  const bool isExit = WIFEXITED(ending.waitStatus);
  live::LiveProcess process = openLiveJvm(jvm_.processId);
  process.setEnding(ending);
  // Most exits are healthy, and are not to be held up.
  bool isFailure = !isExit;
  if (isExit) api::glanceAt(process, [&](const Dump& dump) { isFailure = hasFailed(dump); });
  if (!isFailure) return;
  if (!isExit && !ending.signal) return examineRemains(ending.waitStatus);
  Capture taken = capture(process, options_.content.heap, live::Urgency::LastChance);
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

void Examiner::examineRemains(std::optional<int> waitStatus) {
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

analysis::Incident Examiner::incidentOf(const Symptom& symptom) const {
  analysis::Incident incident;
  incident.pid = jvm_.processId;
  incident.time = api::timeNow();
  incident.symptoms = {symptom};
  return incident;
}

// Under -Xrs the signal would end the JVM.
void Examiner::askForThreadDump() {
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
bool Examiner::keepLog(bool countsInAnyCase, bool needsCrash) {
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
