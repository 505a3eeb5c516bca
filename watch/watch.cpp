#include "watch/watch.h"

#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <list>

#include "api/live_jvm.h"
#include "report/wording/phrases.h"
#include "util/unnamed_file.h"
#include "watch/process_tree.h"
#include "watch/watched_jvm.h"
#include "watch/wrapper.h"

namespace jdump::watch {
namespace {

namespace live = readers::live;
using namespace std::chrono_literals;

constexpr int kTripped = 1;
constexpr int kTimedOut = 124;
/// Of a child or a traced thread. The report stays until it is taken.
constexpr int kAnyReport = WEXITED | WNOHANG | WNOWAIT | __WALL | __WNOTHREAD;
constexpr const char* kMarkName = "JDUMP_WATCH";

/// The loop of the thread that traces. Without a command, it watches `root` and ends no process.
class WatchLoop {
 public:
  WatchLoop(TaskId root, std::string mark, RunningCommand* command, const WatchOptions& options)
      : options_(options), root_(root), command_(command), tree_(root, std::move(mark)) {
    if (siginfo_t none{}; waitid(P_ALL, 0, &none, kAnyReport) != 0 && errno == EINVAL)
      throw std::runtime_error("watch needs Linux 4.7 or later");
    prctl(PR_SET_NAME, live::kWatcherName);
    sigemptyset(&awaited_);
    sigaddset(&awaited_, SIGCHLD);
    sigaddset(&awaited_, live::kLetGoSignal);
  }

  /// Returns the exit status that is to replace the command's, or 0.
  int run() {
    const Clock::time_point start = Clock::now();
    const auto isLate = [&] {
      return options_.timeout && Clock::now() - start >= *options_.timeout;
    };
    const auto hasHung = [&] {
      return std::ranges::any_of(jvms_, &WatchedJvm::hasFoundFailingHang);
    };
    runUntil([&] { return hasEnded() || isLate() || hasHung(); });
    const bool isTimeout = !hasEnded() && !hasHung();
    if (isTimeout) {
      options_.say(
          fmt::format("the timeout of {} has passed", report::durationText(*options_.timeout)));
      std::ranges::for_each(jvms_, &WatchedJvm::beginTimeout);
    }
    const bool mustEnd = command_ != nullptr && !hasEnded();
    finishExamining();
    if (mustEnd) endCommand();
    evidence_.finish(found_, command_ == nullptr || mustEnd || command_->waitStatus() != 0);
    if (evidence_.hasTripped()) return kTripped;
    return isTimeout ? kTimedOut : 0;
  }

 private:
  bool hasEnded() const {
    if (command_ != nullptr) return command_->waitStatus().has_value();
    return std::ranges::count(jvms_, root_, &WatchedJvm::id) == 0 &&
           (found_ != 0 || live::hasEnded(root_, root_));
  }

  void finishExamining() {
    isFinishing_ = true;
    std::ranges::for_each(jvms_, &WatchedJvm::stopLooking);
    step();
    runUntil([&] { return std::ranges::none_of(jvms_, &WatchedJvm::isBusy); });
  }

  void endCommand() {
    options_.say("ending the command");
    const auto othersLeft = [&] {
      static_cast<void>(tree_.update());
      std::vector<TaskId> others = tree_.members();
      std::erase(others, root_);
      return others;
    };
    for (const int signal : {SIGTERM, SIGKILL}) {
      const Clock::time_point deadline = Clock::now() + 5s;
      for (const TaskId member : othersLeft()) {
        kill(member, signal);
      }
      runUntil([&] { return (othersLeft().empty() && jvms_.empty()) || Clock::now() >= deadline; });
    }
  }

  void runUntil(const std::function<bool()>& isDone) {
    while (!isDone()) {
      awaitEvent();
      step();
    }
  }

  // A JVM should be traced before it can crash, and so is sought often while processes start.
  void awaitEvent() {
    Clock::duration pause =
        Clock::now() - tree_.lastGrowth() < 1s && searches_.hasSome() ? 8ms : 40ms;
    if (std::ranges::any_of(jvms_, [&](const WatchedJvm& each) {
          return each.isEnding() || (hasEnded() && each.isBusy());
        }))
      pause = 1ms;
    const timespec timeout{0, std::chrono::nanoseconds(pause).count()};
    if (sigtimedwait(&awaited_, nullptr, &timeout) != live::kLetGoSignal) return;
    for (WatchedJvm& jvm : jvms_) {
      jvm.letGoFor(15s);
    }
  }

  void step() {
    serveChildren();
    if (!isFinishing_) findNewTasks();
    for (WatchedJvm& jvm : jvms_) {
      jvm.step(std::ranges::any_of(
          jvms_, [&](const WatchedJvm& other) { return tree_.isBelow(other.id(), jvm.id()); }));
    }
    jvms_.remove_if([](const WatchedJvm& each) { return each.isOver(); });
  }

  void serveChildren() {
    for (siginfo_t report{}; waitid(P_ALL, 0, &report, kAnyReport) == 0 && report.si_pid != 0;
         report = {}) {
      const auto jvm = std::ranges::find_if(
          jvms_, [&](WatchedJvm& each) { return each.tracer().traces(report.si_pid); });
      if (report.si_code != CLD_TRAPPED) {
        if (jvm != jvms_.end()) jvm->tracer().onGone(report.si_pid);
        command_ != nullptr ? command_->reap(report)
                            : static_cast<void>(waitpid(report.si_pid, nullptr, WNOHANG | __WALL));
      } else if (jvm != jvms_.end()) {
        jvm->onStop(report);
      } else {
        // A capture holds our own child. To take the report of a signal would take the signal.
        if (report.si_status >> 8 == 0) return;
        waitid(P_PID, static_cast<id_t>(report.si_pid), &report, WSTOPPED | WNOHANG | __WALL);
      }
    }
  }

  void findNewTasks() {
    // However much else there is to follow, a short-lived JVM must not be missed.
    const bool hasBudget = searches_.hasSome();
    if (Clock::now() - lastSearch_ < (hasBudget ? 5ms : 75ms)) return;
    lastSearch_ = Clock::now();
    const Clock::duration before = cpuTimeOn(CLOCK_THREAD_CPUTIME_ID);
    if (!tree_.hasAnyTaskBegun()) return;
    for (const LiveJvm& jvm : tree_.update()) {
      jvms_.emplace_back(jvm, options_, evidence_, healthyExits_).traceNewThreads();
      ++found_;
    }
    if (!hasBudget) return;
    std::ranges::for_each(jvms_, &WatchedJvm::traceNewThreads);
    searches_.spend(cpuTimeOn(CLOCK_THREAD_CPUTIME_ID) - before);
  }

  const WatchOptions& options_;
  TaskId root_;
  RunningCommand* command_;
  ProcessTree tree_;
  EvidenceFolder evidence_{options_};
  std::list<WatchedJvm> jvms_;
  std::size_t found_ = 0;
  sigset_t awaited_{};
  Budget searches_{60ms, 500};
  Budget healthyExits_{100ms, 300};
  Clock::time_point lastSearch_;
  bool isFinishing_ = false;
};

}  // namespace

int watchCommand(const std::vector<std::string>& command, const WatchOptions& options) {
  // A build daemon passes its client's environment on to the JVMs that it starts.
  const std::string mark = fmt::format("{}.{}", getpid(), Clock::now().time_since_epoch().count());
  setenv(kMarkName, mark.c_str(), 1);
  const auto watcher = [&](RunningCommand& running) {
    try {
      return WatchLoop(getpid(), fmt::format("{}={}", kMarkName, mark), &running, options).run();
    } catch (const std::exception& error) {
      options.say(fmt::format("the command runs on unwatched: {}", error.what()));
      return 0;
    }
  };
  return runWrapped(command, watcher, options.say);
}

int watchProcess(std::int32_t processId, const WatchOptions& options) {
  if (const auto opened = spi::attempt([&] { return openLiveJvm(processId).id(); }); !opened)
    throw std::runtime_error(
        fmt::format("pid {}: {}", processId, report::describe(opened.problem())));
  const util::SignalBlock awaited{SIGCHLD, live::kLetGoSignal, SIGTSTP, SIGTTIN, SIGTTOU};
  return WatchLoop(processId, "", nullptr, options).run();
}

}  // namespace jdump::watch
