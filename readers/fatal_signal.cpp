#include "readers/fatal_signal.h"

#include <csignal>
#include <cstring>

#include "spi/limits.h"

namespace jdump::readers {
namespace {

bool isFault(const SignalInfo& signal) {
  const int n = signal.number;
  return signal.code > 0 &&
         (n == SIGSEGV || n == SIGBUS || n == SIGILL || n == SIGFPE || n == SIGTRAP);
}

FatalSignal::Origin originOf(const SignalInfo& signal, const spi::Process& process) {
  if (isFault(signal)) return FatalSignal::Origin::Fault;
  const bool isOwn = signal.code <= 0 && signal.sender == process.facts().processId;
  return isOwn ? FatalSignal::Origin::Self : FatalSignal::Origin::External;
}

/// The oldest signal that the thread's topmost native frames are handling.
std::optional<SignalInfo> handledSignal(const spi::Process& process, const ImageThread& thread) {
  const spi::Architecture& architecture = process.architecture();
  std::optional<SignalInfo> oldest;
  spi::NativeFrame frame = process.topFrame(thread);
  for (std::size_t depth = 0; depth < spi::limits::kDepth; ++depth) {
    const auto caller = spi::ifReadable([&] { return process.unwinder().caller(frame); });
    if (!caller || !*caller) break;
    std::array<std::byte, SignalInfo::kSize> bytes{};
    const Address info =
        frame.registers.at(architecture.sp).value_or(0) + architecture.signalInfoOffset;
    if ((*caller)->interrupted && !process.memory().tryRead(info, bytes)) {
      oldest = SignalInfo::decode(bytes);
    }
    frame = **caller;
  }
  return oldest;
}

}  // namespace

std::optional<FatalSignal> findFatalSignal(const spi::Process& process, const SignalInfo& last) {
  const auto& threads = process.facts().threads;
  // A debugger stops the process with one of these, and lets it live.
  const bool isSnapshot =
      last.number == 0 || last.number == SIGSTOP || (last.number == SIGTRAP && last.code > 0xff);
  if (isSnapshot || threads.empty()) return std::nullopt;

  SignalInfo signal = last;
  if (originOf(last, process) == FatalSignal::Origin::Self) {
    const auto handled = handledSignal(process, threads.front());
    // The kernel fills in no siginfo_t for a handler that did not ask for one.
    const bool isFatal = handled && (isFault(*handled) ||
                                     (handled->code == SI_USER && isFault({handled->number, 1})));
    if (isFatal) signal = *handled;
  }
  const char* name = sigabbrev_np(signal.number);
  const bool hasAddress = isFault(signal) && signal.code != SI_KERNEL;
  return FatalSignal{
      name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", signal.number),
      originOf(signal, process), threads.front().id,
      hasAddress ? std::optional(signal.address) : std::nullopt};
}

}  // namespace jdump::readers
