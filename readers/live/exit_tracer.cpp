#include "readers/live/exit_tracer.h"

#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <algorithm>

#include "readers/cpu/architectures.h"
#include "readers/live/refusal.h"

namespace jdump::readers::live {
namespace {

bool isInSystemCall(TaskId thread, int number) {
  return readProcFile(pathInProc(thread, "syscall"))
      .value_or("")
      .starts_with(std::to_string(number) + ' ');
}

}  // namespace

std::optional<Problem> ExitTracer::traceNewThreads() {
  if (waitStatus_) return std::nullopt;
  const auto seize = [&](TaskId thread) {
    return traces(thread) ||
           (ptrace(PTRACE_SEIZE, thread, nullptr, std::uintptr_t{PTRACE_O_TRACEEXIT}) == 0 &&
            threads_.emplace(thread, Thread()).second);
  };
  if (!seize(process_)) {
    // Another tracer may soon be gone, or may have just left.
    const TracingRights rights = TracingRights::toward(process_);
    if (rights.tracer != 0) return std::nullopt;
    if (!seize(process_))
      return hasEnded(process_, process_) ? std::nullopt : std::optional(explainRefusal(rights));
  }
  std::ranges::for_each(listThreads(process_), seize);
  return std::nullopt;
}

void ExitTracer::onStop(const siginfo_t& report, bool keep) {
  const TaskId id = report.si_pid;
  const int event = report.si_status >> 8;
  const int signal = report.si_status & 0xff;
  const int passedOn = event == 0 ? signal : 0;
  Thread& thread = threads_.at(id);
  if (thread.isToBeLetGo) return detach(id, passedOn);
  if (event == PTRACE_EVENT_EXIT) return onExit(id);
  if (!keep && id != process_) return detach(id, passedOn);
  if (siginfo_t details{}; event == 0 && ptrace(PTRACE_GETSIGINFO, id, nullptr, &details) == 0) {
    thread.lastSignal = details;
    thread.signalNumber = ++signals_;
  }
  // After SIGSTOP or Ctrl-Z it must stay stopped until SIGCONT.
  const bool staysStopped = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
  ptrace(staysStopped ? PTRACE_LISTEN : PTRACE_CONT, id, nullptr,
         static_cast<std::uintptr_t>(passedOn));
}

void ExitTracer::onExit(TaskId thread) {
  if (isInSystemCall(thread, SYS_exit)) return detach(thread, 0);
  unsigned long status = 0;  // NOLINT(google-runtime-int): the kernel's type
  if (ptrace(PTRACE_GETEVENTMSG, thread, nullptr, &status) != 0) return;
  waitStatus_ = static_cast<int>(status);
  threads_.at(thread).isHeld = true;
  // Its report would otherwise hide those of the other threads.
  siginfo_t taken{};
  waitid(P_PID, static_cast<id_t>(thread), &taken, WSTOPPED | WNOHANG | __WALL);
}

// One that has been killed meanwhile cannot be detached, and will be reported again.
void ExitTracer::detach(TaskId thread, int signal) {
  if (ptrace(PTRACE_DETACH, thread, nullptr, static_cast<std::uintptr_t>(signal)) == 0)
    threads_.erase(thread);
}

void ExitTracer::letGo() {
  for (auto next = threads_.begin(); next != threads_.end();) {
    auto& [id, thread] = *next++;
    if (std::exchange(thread.isToBeLetGo, true)) continue;
    if (thread.isHeld) {
      detach(id, 0);
    } else {
      ptrace(PTRACE_INTERRUPT, id, nullptr, nullptr);
    }
  }
}

bool ExitTracer::holdsAll() const {
  return std::ranges::all_of(threads_, [](const auto& each) { return each.second.isHeld; });
}

/// 0 if it is not among those that are traced.
TaskId ExitTracer::findEndingThread() const {
  TaskId found = 0;
  std::uint64_t latest = 0;
  for (const auto& [id, thread] : threads_) {
    if (WIFEXITED(*waitStatus_) && isInSystemCall(id, SYS_exit_group)) return id;
    if (thread.signalNumber > latest && thread.lastSignal->si_signo == WTERMSIG(*waitStatus_)) {
      latest = thread.signalNumber;
      found = id;
    }
  }
  return found;
}

Ending ExitTracer::ending() const {
  Ending ending{waitStatus_.value()};
  const TaskId first = findEndingThread();
  for (const auto& entry : threads_) {
    auto stopped =
        entry.second.isHeld ? readStoppedThread(entry.first, *ownArchitecture()) : std::nullopt;
    if (!stopped) continue;
    ending.threads.insert(entry.first == first ? ending.threads.begin() : ending.threads.end(),
                          std::move(*stopped));
    if (entry.first == first && WIFSIGNALED(*waitStatus_)) ending.signal = entry.second.lastSignal;
  }
  return ending;
}

}  // namespace jdump::readers::live
