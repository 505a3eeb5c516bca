// The watcher is the command's parent, since under Yama only an ancestor may trace. Both it and the
// wrapper adopt orphans, so a daemon that detaches stays below the watcher, and the command falls
// to the wrapper if the watcher dies.
#include "watch/wrapper.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <system_error>

namespace jdump::watch {
namespace {

using Say = std::function<void(const std::string&)>;

/// Blocks all signals, and knows how to give the command what this process was given.
class SignalSetup {
 public:
  SignalSetup() : onChild_(std::signal(SIGCHLD, SIG_DFL)) {
    sigfillset(&all_);
    sigprocmask(SIG_BLOCK, &all_, &mask_);
  }

  const sigset_t& all() const { return all_; }
  void undo() const {
    static_cast<void>(std::signal(SIGCHLD, onChild_));
    sigprocmask(SIG_SETMASK, &mask_, nullptr);
  }

 private:
  sighandler_t onChild_;
  sigset_t all_{};
  sigset_t mask_{};
};

/// If it cannot, the status is a shell's.
[[noreturn]] void becomeCommand(std::vector<std::string> command, const SignalSetup& signals,
                                const Say& say) {
  constexpr int kNotRunnable = 126;
  constexpr int kNotFound = 127;
  std::vector<char*> words;
  words.reserve(command.size() + 1);
  for (std::string& word : command) {
    words.push_back(word.data());
  }
  words.push_back(nullptr);
  signals.undo();
  execvp(words.front(), words.data());
  const int error = errno;
  say(fmt::format("cannot run {}: {}", command.front(), std::generic_category().message(error)));
  _exit(error == ENOENT ? kNotFound : kNotRunnable);
}

/// The other end of a pipe then sees it close when the command closes it.
void giveUpInputAndOutput() {
  const int nothing = ::open("/dev/null", O_RDWR | O_CLOEXEC);
  dup2(nothing, STDIN_FILENO);
  dup2(nothing, STDOUT_FILENO);
  if (nothing > STDERR_FILENO) close(nothing);
}

void takeDefaultAction(int signal) {
  sigset_t only{};
  sigemptyset(&only);
  sigaddset(&only, signal);
  kill(getpid(), signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  sigprocmask(SIG_BLOCK, &only, nullptr);
}

int endAs(int waitStatus) {
  constexpr int kOfSignals = 128;
  if (WIFEXITED(waitStatus)) return WEXITSTATUS(waitStatus);
  // Our core would replace the command's. Pid 1 survives its own signal.
  prctl(PR_SET_DUMPABLE, 0);
  static_cast<void>(std::signal(WTERMSIG(waitStatus), SIG_DFL));
  takeDefaultAction(WTERMSIG(waitStatus));
  return kOfSignals + WTERMSIG(waitStatus);
}

class Wrapper {
 public:
  Wrapper(RunningCommand& command, pid_t watcher, const Say& say)
      : command_(command), watcher_(watcher), say_(say) {}

  int run(const sigset_t& all) {
    while (watcher_ != 0 || !command_.waitStatus()) {
      siginfo_t signal{};
      if (sigwaitinfo(&all, &signal) < 0) continue;
      signal.si_signo == SIGCHLD ? reapChildren() : passOn(signal);
    }
    return ownStatus_ != 0 ? ownStatus_ : endAs(*command_.waitStatus());
  }

 private:
  void reapChildren() {
    for (siginfo_t ended{};
         waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid != 0;
         ended = {}) {
      command_.reap(ended);
      if (ended.si_pid != watcher_) continue;
      watcher_ = 0;
      if (ended.si_code == CLD_EXITED) {
        ownStatus_ = ended.si_status;
      } else if (!command_.waitStatus()) {
        say_(fmt::format("the watcher has died of signal {}; the command runs on unwatched",
                         ended.si_status));
      }
    }
  }

  void passOn(const siginfo_t& signal) const {
    const int number = signal.si_signo;
    // A terminal signals the command too, but tells only its session's leader that it has gone.
    const bool isOursAlone = signal.si_code <= 0 || (number == SIGHUP && getsid(0) == getpid());
    if (!command_.waitStatus()) {
      if (isOursAlone && signal.si_pid != getpid()) kill(command_.id(), number);
    } else if (number == SIGINT && watcher_ != 0) {
      kill(watcher_, SIGKILL);
    }
    if (number == SIGTSTP || number == SIGTTIN || number == SIGTTOU) takeDefaultAction(number);
  }

  RunningCommand& command_;
  /// 0 once it has ended.
  pid_t watcher_;
  const Say& say_;
  int ownStatus_ = 0;
};

}  // namespace

std::optional<int> RunningCommand::waitStatus() const {
  const int status = waitStatus_;
  return status != kRuns ? std::optional(status) : std::nullopt;
}

void RunningCommand::reap(const siginfo_t& ended) {
  if (ended.si_pid == id_ && !waitStatus())
    waitStatus_ = ended.si_code == CLD_EXITED ? W_EXITCODE(ended.si_status, 0) : ended.si_status;
  waitpid(ended.si_pid, nullptr, WNOHANG | __WALL);
}

int runWrapped(const std::vector<std::string>& command, const Watcher& watcher, const Say& say) {
  const SignalSetup signals;
  void* shared = mmap(nullptr, sizeof(RunningCommand), PROT_READ | PROT_WRITE,
                      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  // It closes once the command has started, or can no longer start.
  std::array<int, 2> started{};
  const bool isReady = shared != MAP_FAILED && pipe2(started.data(), O_CLOEXEC) == 0;
  RunningCommand* running = isReady ? new (shared) RunningCommand : nullptr;
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t watcherId = isReady ? fork() : -1;
  if (watcherId == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    const pid_t child = fork();
    if (child < 0) _exit(0);
    running->setId(child != 0 ? child : getpid());
    if (child == 0) becomeCommand(command, signals, say);
    close(started[1]);
    giveUpInputAndOutput();
    _exit(watcher(*running));
  }
  if (char none = 0; isReady) {
    close(started[1]);
    static_cast<void>(read(started[0], &none, 1) < 0);
  }
  if (!isReady || running->id() == 0) {
    say("no process can be started to watch the command, so it runs unwatched");
    becomeCommand(command, signals, say);
  }
  giveUpInputAndOutput();
  return Wrapper(*running, watcherId, say).run(signals.all());
}

}  // namespace jdump::watch
