#pragma once

#include <future>

#include "readers/live/cgroups.h"
#include "watch/end_examiner.h"
#include "watch/hang_examiner.h"
#include "watch/stillness.h"

namespace jdump::watch {

/// Follows one JVM at little cost, and decides when to examine it. It is for the tracing thread,
/// which must never wait, and so leaves the examining to a job on another.
class WatchedJvm {
 public:
  /// All JVMs share `healthyExits`, the time for which they may be held as they exit with 0.
  WatchedJvm(const LiveJvm& jvm, const WatchOptions& options, EvidenceFolder& evidence,
             Budget& healthyExits);

  readers::live::TaskId id() const { return jvm_.processId; }
  readers::live::ExitTracer& tracer() { return tracer_; }
  void onStop(const siginfo_t& report);
  void traceNewThreads();
  void letGoFor(Clock::duration time);

  /// Does what is due.
  void step(bool hasChildJvm);
  void beginTimeout();
  /// From now on, it is examined only if it has ended.
  void stopLooking();

  /// Whether it has to get on with something before the watcher may end.
  bool isBusy() const {
    return job_.valid() || timeoutLooks_ != 0 || (tracer_.waitStatus() && !isOver_);
  }
  /// Whether the process is being held, so that each millisecond counts.
  bool isEnding() const { return tracer_.waitStatus() && tracer_.tracesAny(); }
  bool isOver() const { return isOver_ && !job_.valid() && !tracer_.tracesAny(); }
  bool hasFoundFailingHang() const { return !job_.valid() && hangs_.hasFoundFailingHang(); }

 private:
  void start(std::function<void()> work);
  void startCapture(std::function<void()> work);
  bool isJobRunning();
  void stepEnding();
  bool checkMemory();
  void checkForHang(bool hasChildJvm);
  void look(bool hasChildJvm);

  LiveJvm jvm_;
  EvidenceFolder& evidence_;
  HangExaminer hangs_;
  EndExaminer end_;
  readers::live::ExitTracer tracer_{jvm_.processId};
  Stillness stillness_{jvm_.processId};
  std::optional<Problem> refusal_;
  Budget& healthyExits_;
  Budget stops_;
  Budget looks_;

  std::optional<readers::live::MemoryGroup> group_ = readers::live::MemoryGroup::of(jvm_.processId);
  std::optional<std::uint64_t> memoryLimit_;
  bool mayHaveOwnLimit_ = false;
  int accounts_ = 0;

  Clock::time_point found_ = Clock::now();
  Clock::time_point nextCheck_;
  Clock::time_point nextSample_ = found_;
  Clock::time_point lastLook_ = found_;
  Clock::time_point untracedUntil_;
  std::optional<Clock::time_point> endingSince_;
  bool isWorthHolding_ = false;
  bool looksForTrouble_ = true;
  /// How many captures the timeout still calls for.
  int timeoutLooks_ = 0;
  bool isOver_ = false;
  /// While it runs, only it uses the examiners, and the members that it sets.
  std::future<void> job_;
};

}  // namespace jdump::watch
