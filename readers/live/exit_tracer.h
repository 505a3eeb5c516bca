#pragma once

#include <csignal>
#include <map>

#include "readers/live/thread_stop.h"

namespace jdump::readers::live {

/// A process whose threads are held on their way out, with its memory still there.
struct Ending {
  /// As wait() gives it.
  int waitStatus = 0;
  /// The one that has ended the process is first, if it was traced.
  StoppedThreads threads = {};
  /// None if the process exits, or if the thread that took the signal was not traced.
  std::optional<siginfo_t> signal = {};
};

/// Traces a process only to hold it when it ends. All its functions are for one thread, which must
/// pass on what waitid() reports with WNOWAIT: a signal then stays with its thread, and is not lost
/// if the tracer is killed.
class ExitTracer {
 public:
  explicit ExitTracer(TaskId process) : process_(process) {}

  /// A thread is traced from the next call on, since to stop each as it starts would slow a program
  /// down. Returns why it may not trace.
  std::optional<Problem> traceNewThreads();
  bool traces(TaskId thread) const { return threads_.contains(thread); }
  bool tracesAny() const { return !threads_.empty(); }
  std::size_t threadCount() const { return threads_.size(); }

  /// A thread stops for each of its signals too. `keep` is whether to trace it further.
  void onStop(const siginfo_t& report, bool keep);
  void onGone(TaskId thread) { threads_.erase(thread); }
  /// Each thread goes at once if it is held, or else at the stop that this brings about.
  void letGo();

  /// As wait() will give it. None until the process has begun to end.
  std::optional<int> waitStatus() const { return waitStatus_; }
  bool holdsAll() const;
  Ending ending() const;

 private:
  struct Thread {
    bool isHeld = false;
    bool isToBeLetGo = false;
    std::optional<siginfo_t> lastSignal = {};
    /// The latest signal of all has the highest.
    std::uint64_t signalNumber = 0;
  };

  void onExit(TaskId thread);
  void detach(TaskId thread, int signal);
  TaskId findEndingThread() const;

  TaskId process_;
  std::map<TaskId, Thread> threads_;
  std::optional<int> waitStatus_;
  std::uint64_t signals_ = 0;
};

}  // namespace jdump::readers::live
