// A JVM's handler for a fault writes its log and calls abort(), so the signal that the core records
// is seldom the first. That one is in the signal frame further down the same stack.
#include "spi/crash.h"

#include <csignal>

#include "spi/native_stack.h"
#include "spi/signals.h"

namespace jdump::spi {
namespace {

struct Delivery {
  SignalInfo signal;
  MachineState interrupted;
};

class Investigation {
 public:
  Investigation(const Process& process, const Runtime* runtime, const ImageThread& thread)
      : process_(process), runtime_(runtime), thread_(thread), top_(topStates(process, thread)) {}

  bool isHandlingFatalSignal() const { return oldestHandledFault().has_value(); }

  Crash conclude(const std::optional<SignalInfo>& last, bool isVmFailing) {
    crash_.osThreadId = thread_.id;
    crash_.thread = process_.threads.running(thread_.id);
    const bool isOwn = last && last->wasSent() && last->sender == process_.facts().processId;
    const bool mayBeHandling = isVmFailing || isOwn || (last && last->isFault());
    if (const auto handled = mayBeHandling ? oldestHandledFault() : std::nullopt) {
      adopt(*handled);
    } else if (isVmFailing || (isOwn && last->number == SIGABRT && wasRaisedByVm())) {
      crash_.cause = Crash::Cause::VmError;
      if (isOwn) crash_.signal = last->name();
    } else {
      adopt({last.value(), top_.front()});
    }
    if (crash_.cause == Crash::Cause::Abort)
      crash_.message = ifReadable([&] { return abortMessage(); });
    if (runtime_ != nullptr) runtime_->explain(crash_);
    const bool mayFollowFault =
        crash_.cause == Crash::Cause::Abort || crash_.cause == Crash::Cause::VmError;
    if (mayFollowFault && isStackCutOff()) crash_.cause = Crash::Cause::Unknown;
    return crash_;
  }

 private:
  static Address at(const MachineState& state, std::size_t number) {
    return state.registers.at(number).value_or(0);
  }

  bool isStackCutOff() const {
    const bool isInModule =
        process_.moduleAt(at(top_.back(), process_.architecture().pc)) != nullptr;
    return process_.facts().isTruncated && (isInModule || top_.size() == 1) &&
           !ifReadable([&] { return process_.unwinder().caller(top_.back()); });
  }

  // The kernel fills in no siginfo_t for a handler that did not ask for one.
  std::optional<Delivery> oldestHandledFault() const {
    const Architecture& architecture = process_.architecture();
    for (std::size_t i = top_.size() - 1; i > 0; --i) {
      std::array<std::byte, SignalInfo::kSize> bytes{};
      const Address info = at(top_[i - 1], architecture.sp) + architecture.signalInfoOffset;
      if (!top_[i].interrupted || process_.memory().tryRead(info, bytes)) continue;
      const SignalInfo signal = SignalInfo::decode(bytes);
      if (signal.hasFaultNumber()) return Delivery{signal, top_[i]};
    }
    return runtime_ != nullptr && runtime_->hasCaughtAbort() ? caughtAbort() : std::nullopt;
  }

  // Only the frames that it interrupted say whether the thread raised it itself.
  std::optional<Delivery> caughtAbort() const {
    const auto interrupted = std::find_if(
        top_.begin() + 1, top_.end(), [](const MachineState& state) { return state.interrupted; });
    if (interrupted == top_.end()) return std::nullopt;
    const bool isOwn = std::any_of(interrupted, top_.end(), [&](const MachineState& state) {
      const Address pc = at(state, process_.architecture().pc) - 1;
      const Module* module = process_.moduleAt(pc);
      return module != nullptr && raisesSignal(module->locate(pc).back().function.value_or(""));
    });
    return Delivery{
        {SIGABRT, isOwn ? SI_TKILL : SI_USER, isOwn ? process_.facts().processId.value_or(0) : 0},
        *interrupted};
  }

  /// Whether the first code outside the library that raised the signal is the VM's.
  bool wasRaisedByVm() const {
    const std::size_t pc = process_.architecture().pc;
    for (const MachineState& state : top_) {
      if (process_.moduleAt(at(state, pc)) != process_.moduleAt(at(top_.front(), pc)))
        return runtime_ != nullptr && runtime_->owns(at(state, pc));
    }
    return false;
  }

  // glibc keeps the text of a failed assertion or heap check, after its size.
  std::string abortMessage() const {
    const Module* library = process_.moduleAt(crash_.pc.value_or(0));
    const auto pointer = library != nullptr ? library->exportedSymbol("__abort_msg") : std::nullopt;
    const std::string text =
        process_.memory().cString(process_.memory().word(pointer.value_or(0)) + 4);
    return text.substr(0, text.find_last_not_of('\n') + 1);
  }

  void adopt(const Delivery& delivery) {
    const auto& [signal, state] = delivery;
    crash_.signal = signal.name();
    crash_.code = signal.codeName();
    if (!signal.isFault()) {
      const bool isOwn = signal.wasSent() && signal.sender == process_.facts().processId;
      crash_.cause = isOwn ? Crash::Cause::Abort : Crash::Cause::External;
      if (isOwn) crash_.pc = at(state, process_.architecture().pc);
      // A sender outside the process's container has no number there.
      if (!isOwn && signal.wasSent() && signal.sender != 0) crash_.sender = signal.sender;
      return;
    }
    const Architecture& architecture = process_.architecture();
    crash_.cause = Crash::Cause::Fault;
    crash_.faultAddress = signal.faultAddress();
    crash_.pc = at(state, architecture.pc);
    crash_.stackPointer = at(state, architecture.sp);
    for (std::size_t number = 0; number < state.registers.size(); ++number) {
      for (const auto& slot : architecture.statusRegisters) {
        if (slot.dwarfNumber == number && state.registers.at(number))
          crash_.registers.push_back({std::string(slot.name), at(state, number)});
      }
    }
  }

  const Process& process_;
  const Runtime* runtime_;
  const ImageThread& thread_;
  std::vector<MachineState> top_;
  Crash crash_;
};

}  // namespace

std::optional<Crash> findCrash(const Process& process, const Runtime* runtime) {
  auto last = process.lastSignal();
  if (last && last->onlyStops()) last.reset();
  // It need not have taken the last signal: the VM's watchdog ends a report that takes too long.
  const auto failing = runtime != nullptr ? runtime->failingThread() : std::nullopt;
  if (const ImageThread* thread = failing ? process.findThread(*failing) : nullptr)
    return Investigation(process, runtime, *thread).conclude(last, true);
  const auto& threads = process.facts().threads;
  if (threads.empty() || (!last && !process.wasForked())) return std::nullopt;
  Investigation investigation(process, runtime, threads.front());
  if (!last && !investigation.isHandlingFatalSignal()) return std::nullopt;
  return investigation.conclude(last, !last);
}

}  // namespace jdump::spi
