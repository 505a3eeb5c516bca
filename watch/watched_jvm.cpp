#include "watch/watched_jvm.h"

#include <fmt/core.h>
#include <malloc.h>
#include <sys/wait.h>
#include <unistd.h>

#include <sstream>
#include <thread>

#include "analysis/memory/heap_use.h"
#include "readers/live/process_list.h"
#include "report/wording/phrases.h"

namespace jdump::watch {
namespace {

namespace live = readers::live;
using namespace std::chrono_literals;

/// Without the pages of files, which Linux can drop.
std::uint64_t firmBytesOf(live::TaskId process) {
  std::uint64_t all = 0;
  std::uint64_t resident = 0;
  std::uint64_t ofFiles = 0;
  std::istringstream(live::readProcFile(live::pathInProc(process, "statm")).value_or("")) >> all >>
      resident >> ofFiles;
  // The report counts this much of the JVM's own files too.
  constexpr std::uint64_t kFilesOfJvm = 64 << 20;
  const auto pageSize = static_cast<std::uint64_t>(getpagesize());
  return (resident - ofFiles) * pageSize + std::min(ofFiles * pageSize, kFilesOfJvm);
}

bool mentionsMaxRam(live::TaskId process) {
  return std::ranges::any_of(std::array{"cmdline", "environ"}, [&](const char* file) {
    return live::readProcFile(live::pathInProc(process, file)).value_or("").find("-XX:MaxRAM=") !=
           std::string::npos;
  });
}

}  // namespace

// The stops of threads may take a thousandth of the time, and captures a 300th of a processor.
WatchedJvm::WatchedJvm(const LiveJvm& jvm, const WatchOptions& options, EvidenceFolder& evidence,
                       Budget& healthyExits)
    : jvm_(jvm),
      evidence_(evidence),
      hangs_(jvm_, options, evidence),
      end_(jvm_, options, evidence),
      healthyExits_(healthyExits),
      stops_(10ms, 1000),
      looks_(4s, 300),
      memoryLimit_(group_ ? std::optional(group_->limit) : std::nullopt),
      mayHaveOwnLimit_(mentionsMaxRam(jvm.processId)) {}

void WatchedJvm::onStop(const siginfo_t& report) {
  constexpr auto kCostOfStop = 40us;
  stops_.spend(kCostOfStop);
  // HotSpot takes hundreds of faults as it writes its log, just before the end.
  tracer_.onStop(report, stops_.hasSome() || end_.hasErrorLog());
}

void WatchedJvm::traceNewThreads() {
  if (job_.valid() || refusal_ || isOver_ || Clock::now() < untracedUntil_ ||
      (!stops_.hasHalf() && tracer_.tracesAny()))
    return;
  refusal_ = tracer_.traceNewThreads();
  if (!refusal_) return;
  start([this] {
    evidence_.noteBlindSpot("tracing",
                            fmt::format("pid {} may not be traced, so no hang is noticed, and a "
                                        "crash is known only by its log: {}",
                                        id(), report::describe(*refusal_)));
  });
}

void WatchedJvm::letGoFor(Clock::duration time) {
  untracedUntil_ = Clock::now() + time;
  if (!tracer_.waitStatus()) tracer_.letGo();
}

void WatchedJvm::beginTimeout() {
  timeoutLooks_ = isOver_ ? 0 : 2;
  nextCheck_ = {};
}

void WatchedJvm::stopLooking() {
  looksForTrouble_ = false;
  nextCheck_ = {};
}

void WatchedJvm::start(std::function<void()> work) {
  job_ = std::async(std::launch::async, [this, work = std::move(work)] {
    try {
      work();
    } catch (const std::exception& error) {
      // A JVM may end at any moment, which takes it a while, and its logs are then read.
      std::this_thread::sleep_for(500ms);
      if (!live::hasEnded(id(), id()))
        evidence_.noteBlindSpot(
            error.what(), fmt::format("pid {} could not be examined: {}", id(), error.what()));
    }
    malloc_trim(0);
  });
}

void WatchedJvm::startCapture(std::function<void()> work) {
  tracer_.letGo();
  start([this, work = std::move(work)] {
    work();
    stillness_.noteLook();
  });
}

bool WatchedJvm::isJobRunning() {
  if (!job_.valid()) return false;
  if (job_.wait_for(0s) != std::future_status::ready) return true;
  job_.get();
  return false;
}

void WatchedJvm::step(bool hasChildJvm) {
  if (tracer_.waitStatus()) return stepEnding();
  if (job_.valid()) nextCheck_ = {};
  if (isJobRunning() || isOver_ || Clock::now() < nextCheck_) return;
  nextCheck_ = Clock::now() + (memoryLimit_ || mayHaveOwnLimit_ || refusal_ ? 200ms : 500ms);
  const auto process = live::ListedProcess::read(id());
  if (!process) {
    isOver_ = true;
    timeoutLooks_ = 0;
    return start([this] { end_.examineRemains(std::nullopt); });
  }
  if (timeoutLooks_ != 0) {
    if (!hangs_.needsSecondLook() || Clock::now() - lastLook_ >= 2s) look(hasChildJvm);
  } else if (looksForTrouble_ && !refusal_ && !checkMemory()) {
    checkForHang(hasChildJvm);
  }
  if (process->threads != tracer_.threadCount()) traceNewThreads();
}

void WatchedJvm::stepEnding() {
  constexpr auto kLongestHold = 10min;
  const int status = *tracer_.waitStatus();
  if (!endingSince_) {
    endingSince_ = Clock::now();
    // A JVM that exits with 0 may have caught an OutOfMemoryError, as a test's runner does.
    constexpr auto kCostOfGlance = 15ms;
    isWorthHolding_ = WIFEXITED(status) ? status != 0 || healthyExits_.hasSome()
                                        : isCrashSignal(WTERMSIG(status));
    if (status == 0 && isWorthHolding_) healthyExits_.spend(kCostOfGlance);
  }
  const Clock::duration held = Clock::now() - *endingSince_;
  const bool isRunning = isJobRunning();
  if (!isWorthHolding_ || held > kLongestHold || (isOver_ && !isRunning)) tracer_.letGo();
  if (isRunning || isOver_ || (isWorthHolding_ && !tracer_.holdsAll() && held < 1s)) return;
  isOver_ = true;
  timeoutLooks_ = 0;
  if (!isWorthHolding_ || !tracer_.traces(id()))
    return start([this, status] { end_.examineRemains(status); });
  start([this, ending = tracer_.ending()] {
    try {
      end_.examineEnd(ending);
    } catch (const std::exception& /*error*/) {
      end_.examineRemains(ending.waitStatus);
      throw;
    }
  });
}

/// Returns whether it has started a job.
bool WatchedJvm::checkMemory() {
  if (mayHaveOwnLimit_ && Clock::now() - found_ >= 500ms) {
    mayHaveOwnLimit_ = false;
    startCapture([this] { memoryLimit_ = end_.readMemoryLimit(); });
    return true;
  }
  if (!memoryLimit_ || accounts_ == 2) return false;
  const std::uint64_t limit = *memoryLimit_;
  const std::uint64_t own = firmBytesOf(id());
  // Of several JVMs in one container, the small ones do not matter.
  const bool isOfGroup = group_ && group_->limit == limit && own >= limit / 4;
  const std::uint64_t used = std::max(own, isOfGroup ? group_->firmBytes() : 0);
  // The last tenth of a small container has no room for the work, so there is an earlier account
  // too.
  constexpr std::uint64_t kRoomForWork = 96 << 20;
  const bool isLate = analysis::isNearlyFull(HeapUse{used, limit});
  const bool isEarly =
      isOfGroup && accounts_ == 0 && used + std::min(kRoomForWork, limit / 10 * 3) >= limit;
  if (!isLate && !isEarly) return false;
  accounts_ = isLate ? 2 : 1;
  startCapture([this] { end_.accountForMemory(); });
  return true;
}

void WatchedJvm::checkForHang(bool hasChildJvm) {
  constexpr int kPartsForSamples = 1000;
  const Clock::duration sinceLook = Clock::now() - lastLook_;
  if (hangs_.needsSecondLook()) {
    if (sinceLook >= (hangs_.seeksPassingKinds() ? 15s : 4s)) look(hasChildJvm);
    return;
  }
  if (Clock::now() < nextSample_) return;
  const Clock::duration before = cpuTimeOn(CLOCK_THREAD_CPUTIME_ID);
  stillness_.sample();
  nextSample_ =
      Clock::now() + std::max<Clock::duration>(
                         2s, kPartsForSamples * (cpuTimeOn(CLOCK_THREAD_CPUTIME_ID) - before));
  // Half of the budget is kept for when the whole process comes to a stop.
  const bool isDue = stillness_.isQuiet()
                         ? stillness_.hasStoppedThread() && sinceLook >= 8s && looks_.hasSome()
                         : (stillness_.hasStoppedThread() || hangs_.seeksPassingKinds()) &&
                               sinceLook >= 20s && looks_.hasHalf();
  if (isDue) look(hasChildJvm);
}

void WatchedJvm::look(bool hasChildJvm) {
  const HangExaminer::Occasion occasion{timeoutLooks_ != 0, hasChildJvm};
  lastLook_ = Clock::now();
  timeoutLooks_ = hangs_.needsSecondLook() || refusal_ ? 0 : std::max(timeoutLooks_ - 1, 0);
  if (refusal_) return start([this] { end_.askForThreadDump(); });
  startCapture([this, occasion] {
    const Clock::duration before = cpuTimeOn(CLOCK_PROCESS_CPUTIME_ID);
    hangs_.look(occasion);
    looks_.spend(cpuTimeOn(CLOCK_PROCESS_CPUTIME_ID) - before);
  });
}

}  // namespace jdump::watch
