// A JVM's handler for a fault writes its log and calls abort(), so the signal that the core records
// is seldom the first. The first signal is in the signal frame further down the same stack.
#include "runtime/native/crash_finder.h"

#include <csignal>

#include "runtime/native/glibc.h"
#include "runtime/native/native_stack.h"
#include "spi/signals.h"

namespace jdump::runtime {
namespace {

struct DeliveredSignal {
  spi::SignalInfo signal;
  spi::MachineState interrupted;
};

class CrashReader {
 public:
  CrashReader(const spi::Process& process, const OsThreads& osThreads, const spi::FatalErrors* jvm,
              const ImageThread& thread)
      : process_(process),
        osThreads_(osThreads),
        jvm_(jvm),
        thread_(thread),
        topStates_(topStates(process, thread)) {}

  bool isHandlingFatalSignal() const { return oldestHandledFault().has_value(); }

  Crash read(const std::optional<spi::SignalInfo>& last, bool isVmFailing) {
    crash_.osThreadId = thread_.id;
    crash_.thread = osThreads_.running(thread_.id);
    const bool isOwn = last && last->wasSent() && last->sender == process_.facts().processId;
    const bool mayBeHandling = isVmFailing ? jvm_ == nullptr || !jvm_->failedWithoutSignal()
                                           : isOwn || (last && last->isFault());
    if (const auto handled = mayBeHandling ? oldestHandledFault() : std::nullopt) {
      describeSignal(*handled);
    } else if (isVmFailing || (isOwn && last->number == SIGABRT && wasRaisedByVm())) {
      crash_.cause = Crash::Cause::VmError;
      if (isOwn) crash_.signal = last->name();
    } else {
      describeSignal({last.value(), topStates_.front()});
    }
    if (crash_.cause == Crash::Cause::Abort) crash_.message = abortMessage();
    if (jvm_ != nullptr) jvm_->explain(crash_);
    const bool mayFollowFault =
        crash_.cause == Crash::Cause::Abort || crash_.cause == Crash::Cause::VmError;
    if (mayFollowFault && isStackCutOff()) crash_.cause = Crash::Cause::Unknown;
    return crash_;
  }

 private:
  Address pcOf(const spi::MachineState& state) const { return architecture_.pcIn(state.registers); }

  bool isStackCutOff() const {
    const bool isInModule = process_.moduleAt(pcOf(topStates_.back())) != nullptr;
    return process_.facts().isTruncated && (isInModule || topStates_.size() == 1) &&
           !spi::attempt([&] { return process_.unwinder().caller(topStates_.back()); });
  }

  // The kernel fills in no siginfo_t for a handler that did not ask for one.
  std::optional<DeliveredSignal> oldestHandledFault() const {
    for (std::size_t i = topStates_.size() - 1; i > 0; --i) {
      std::array<std::byte, spi::SignalInfo::kSize> bytes{};
      const Address info =
          architecture_.spIn(topStates_[i - 1].registers) + architecture_.signalFrame.infoOffset;
      if (!topStates_[i].interrupted || process_.memory().tryRead(info, bytes)) continue;
      const spi::SignalInfo signal = spi::SignalInfo::decode(bytes);
      if (signal.hasFaultNumber()) return DeliveredSignal{signal, topStates_[i]};
    }
    if (jvm_ != nullptr && jvm_->hasCaughtAbort()) return caughtAbort();
    // OpenJ9's handler writes its dumps, and then exits.
    const auto last = process_.facts().exitStatus ? caughtAbort() : std::nullopt;
    return last && last->signal.code == SI_TKILL ? last : std::nullopt;
  }

  // Only the frames that the SIGABRT interrupted say whether the thread raised it itself.
  std::optional<DeliveredSignal> caughtAbort() const {
    const auto interrupted =
        std::find_if(topStates_.begin() + 1, topStates_.end(),
                     [](const spi::MachineState& state) { return state.interrupted; });
    if (interrupted == topStates_.end()) return std::nullopt;
    const bool isOwn =
        std::any_of(interrupted, topStates_.end(), [&](const spi::MachineState& state) {
          const Address pc = pcOf(state) - 1;
          const spi::Module* module = process_.moduleAt(pc);
          return module != nullptr &&
                 spi::raisesSignal(module->locate(pc).back().function.value_or(""));
        });
    return DeliveredSignal{
        {SIGABRT, isOwn ? SI_TKILL : SI_USER, isOwn ? process_.facts().processId.value_or(0) : 0},
        *interrupted};
  }

  /// Whether the first code outside the library that raised the signal is the VM's.
  bool wasRaisedByVm() const {
    for (const spi::MachineState& state : topStates_) {
      if (process_.moduleAt(pcOf(state)) != process_.moduleAt(pcOf(topStates_.front())))
        return jvm_ != nullptr && jvm_->ownsCode(pcOf(state));
    }
    return false;
  }

  std::optional<std::string> abortMessage() const {
    const spi::Module* library = process_.moduleAt(crash_.pc.value_or(0));
    if (library == nullptr) return std::nullopt;
    return process_.gapLog().readDetail("the C library's reason for aborting", [&] {
      return readAbortMessage(process_.memory(), *library);
    });
  }

  void describeSignal(const DeliveredSignal& delivery) {
    const auto& [signal, state] = delivery;
    crash_.signal = signal.name();
    crash_.code = signal.codeName();
    if (!signal.isFault()) {
      const bool isOwn = signal.wasSent() && signal.sender == process_.facts().processId;
      crash_.cause = isOwn ? Crash::Cause::Abort : Crash::Cause::External;
      if (isOwn) crash_.pc = pcOf(state);
      // A sender outside the process's container has no process id inside it.
      if (!isOwn && signal.wasSent() && signal.sender != 0) crash_.sender = signal.sender;
      return;
    }
    crash_.cause = Crash::Cause::Fault;
    crash_.faultAddress = signal.faultAddress();
    crash_.pc = pcOf(state);
    crash_.stackPointer = architecture_.spIn(state.registers);
    for (std::size_t number = 0; number < state.registers.size(); ++number) {
      for (const auto& slot : architecture_.statusRegisters) {
        if (slot.dwarfNumber == number && state.registers.at(number))
          crash_.registers.push_back({std::string(slot.name), *state.registers.at(number)});
      }
    }
  }

  const spi::Process& process_;
  const spi::Architecture& architecture_ = process_.architecture();
  const OsThreads& osThreads_;
  const spi::FatalErrors* jvm_;
  const ImageThread& thread_;
  std::vector<spi::MachineState> topStates_;
  Crash crash_;
};

}  // namespace

std::optional<Crash> findCrash(const spi::Process& process, const OsThreads& osThreads,
                               const spi::FatalErrors* jvm) {
  auto last = process.lastSignal();
  if (last && last->onlyStops()) last.reset();
  // The failing thread need not have taken the last signal: the VM's watchdog ends a report that
  // takes too long.
  const auto failing = jvm != nullptr ? jvm->failingThread() : std::nullopt;
  if (const ImageThread* thread = failing ? process.findThread(*failing) : nullptr)
    return CrashReader(process, osThreads, jvm, *thread).read(last, true);
  const auto& threads = process.facts().threads;
  if (threads.empty() || (!last && !process.wasForked() && !process.facts().exitStatus))
    return std::nullopt;
  CrashReader reader(process, osThreads, jvm, threads.front());
  if (!last && !reader.isHandlingFatalSignal()) return std::nullopt;
  return reader.read(last, !last);
}

}  // namespace jdump::runtime
