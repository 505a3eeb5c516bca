// The threads are never detached. Instead the thread that traces them ends, and Linux lets them go,
// just as it does if jdump is killed. So there is only one way out, and every capture tests it.
#include "readers/live/thread_stop.h"

#include <llvm/BinaryFormat/ELF.h>
#include <sys/ptrace.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <set>
#include <system_error>
#include <thread>

#include "readers/live/refusal.h"
#include "util/unnamed_file.h"

namespace jdump::readers::live {
namespace {

using Clock = std::chrono::steady_clock;

class Tracer {
 public:
  Tracer(TaskId process, const spi::Architecture& architecture)
      : process_(process), architecture_(architecture) {}

  /// Adds those threads to the result. `patience` is how long one may stay in the kernel.
  void stop(std::vector<TaskId> threads, Clock::duration patience) {
    std::erase_if(threads, [&](TaskId thread) { return !seize(thread); });
    for (const TaskId thread : threads) {
      ptrace(PTRACE_INTERRUPT, thread, nullptr, nullptr);
    }
    const Clock::time_point deadline = Clock::now() + patience;
    for (const TaskId thread : threads) {
      awaitStop(thread, deadline);
    }
  }

  /// The threads that have not been tried yet.
  std::vector<TaskId> newThreads() const {
    std::vector<TaskId> threads = listThreads(process_);
    std::erase_if(threads, [&](TaskId thread) { return tried_.contains(thread); });
    return threads;
  }

  StoppedThreads take() { return std::move(stopped_); }

 private:
  // Unlike an attach, this sends no SIGSTOP, and leaves a stopped process stopped.
  bool seize(TaskId thread) {
    tried_.insert(thread);
    if (ptrace(PTRACE_SEIZE, thread, nullptr, nullptr) == 0) return true;
    if (errno == ESRCH || hasEnded(process_, thread)) return false;
    throw spi::Failure(explainRefusal(TracingRights::toward(process_)));
  }

  // A thread has stopped once its registers can be read. To wait for it instead would make ours a
  // signal that it was about to take, and waitid(), which can leave that with the thread, waits for
  // no thread but the first before Linux 4.7.
  void awaitStop(TaskId thread, Clock::time_point deadline) {
    for (int tries = 1; !readRegisters(thread); ++tries) {
      constexpr int kUsualTries = 10;
      if (tries % kUsualTries == 0 && hasEnded(process_, thread)) return;
      // One that only waits for a processor is about to stop, however busy the machine is.
      const Clock::time_point now = Clock::now();
      if (now > deadline && (!isRunnable(thread) || now > deadline + kLongestWaitForProcessor))
        return;
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
  }

  static bool isRunnable(TaskId thread) {
    const std::string state =
        statusField(readProcFile(pathInProc(thread, "status")).value_or(""), "State");
    return state == "R" || state == "t";
  }

  /// False if the thread has not stopped.
  bool readRegisters(TaskId thread) {
    auto stopped = readStoppedThread(thread, architecture_);
    if (stopped) stopped_.push_back(std::move(*stopped));
    return stopped.has_value();
  }

  static constexpr auto kLongestWaitForProcessor = std::chrono::seconds(2);

  TaskId process_;
  const spi::Architecture& architecture_;
  std::set<TaskId> tried_;
  StoppedThreads stopped_;
};

/// 0 if no thread is held by the watch command.
TaskId findWatcherOf(TaskId process) {
  for (const TaskId thread : listThreads(process)) {
    const auto tracer = static_cast<TaskId>(
        numberAfter("\nTracerPid:", readProcFile(pathInProc(thread, "status")).value_or("")));
    if (tracer != 0 && readProcFile(pathInProc(tracer, "comm")) == std::string(kWatcherName) + '\n')
      return tracer;
  }
  return 0;
}

/// A thread can have only one tracer. The watch command itself has begun to let go.
void askWatcherToLetGo(TaskId process) {
  const Clock::time_point deadline = Clock::now() + std::chrono::seconds(3);
  for (TaskId watcher = 0; (watcher = findWatcherOf(process)) != 0 && Clock::now() < deadline;) {
    if (watcher != getpid() && kill(watcher, kLetGoSignal) != 0) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

/// Returns once that thread is gone, and its tracees with it.
void onTracingThread(const std::function<void()>& trace) {
  // Ctrl-Z would stop us while we hold the process.
  const util::SignalBlock block{SIGTSTP, SIGTTIN, SIGTTOU};
  TaskId tracer = 0;
  std::packaged_task<void()> task([&] {
    tracer = gettid();
    trace();
  });
  std::future<void> outcome = task.get_future();
  std::thread(std::move(task)).join();
  while (tgkill(getpid(), tracer, 0) == 0) {
    std::this_thread::sleep_for(std::chrono::microseconds(20));
  }
  outcome.get();
}

}  // namespace

std::optional<StoppedThread> readStoppedThread(TaskId thread,
                                               const spi::Architecture& architecture) {
  StoppedThread stopped{thread, {}};
  const auto read = [&](std::uint32_t type) {
    std::array<char, 1024> buffer{};
    iovec filled{buffer.data(), buffer.size()};
    if (ptrace(PTRACE_GETREGSET, thread, std::uintptr_t{type}, &filled) != 0) return false;
    stopped.registerSets[type].assign(buffer.data(), filled.iov_len);
    return true;
  };
  if (!read(llvm::ELF::NT_PRSTATUS)) {
    if (errno == ESRCH) return std::nullopt;
    spi::unavailable("the registers of its threads cannot be read: {}",
                     std::generic_category().message(errno));
  }
  read(llvm::ELF::NT_FPREGSET);
  for (const auto& each : architecture.noteRegisters) {
    read(each.noteType);
  }
  const auto slots = architecture.statusRegisters;
  const auto general = std::as_bytes(std::span(stopped.registerSets[llvm::ELF::NT_PRSTATUS]));
  if (general.size() < slots.size() * spi::kWordSize)
    spi::unavailable("it is not a 64-bit process");
  const auto sp =
      std::ranges::find(slots, architecture.sp, &spi::Architecture::RegisterSlot::dwarfNumber);
  stopped.stackPointer = spi::littleEndian(general.subspan(
      static_cast<std::size_t>(sp - slots.begin()) * spi::kWordSize, spi::kWordSize));
  return stopped;
}

std::chrono::nanoseconds whileStopped(TaskId process, const spi::Architecture& architecture,
                                      const std::function<void(StoppedThreads)>& work) {
  constexpr auto kPatience = std::chrono::milliseconds(100);
  Clock::time_point start;
  Clock::time_point end;
  askWatcherToLetGo(process);
  onTracingThread([&] {
    Tracer tracer(process, architecture);
    std::vector<TaskId> threads = tracer.newThreads();
    start = Clock::now();
    // Until all have stopped, one may start another.
    for (; !threads.empty(); threads = tracer.newThreads()) {
      tracer.stop(std::move(threads), kPatience);
    }
    if (hasEnded(process, process)) spi::unavailable("it has ended");
    work(tracer.take());
    end = Clock::now();
  });
  return end - start;
}

StoppedThreads sampleThreads(TaskId process, const spi::Architecture& architecture) {
  askWatcherToLetGo(process);
  Tracer tracer(process, architecture);
  for (const TaskId thread : tracer.newThreads()) {
    onTracingThread([&] { tracer.stop({thread}, std::chrono::milliseconds(1)); });
  }
  return tracer.take();
}

}  // namespace jdump::readers::live
