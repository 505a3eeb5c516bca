#include "hotspot/vm/safepoint.h"

#include "hotspot/vm/libjvm_symbols.h"

namespace jdump::hotspot {
namespace {

/// An operation is named after its C++ class, which the symbol of its vtable gives.
std::string currentOperation(const Vm& vm) {
  const Address operation =
      vm.memory.word(requireStaticMember(vm.libjvm, "VMThread", "_cur_vm_operation"));
  constexpr std::string_view kPrefix = "vtable for VM_";
  const std::string table = vm.libjvm.symbolAt(vm.memory.word(operation)).value_or("");
  if (!table.starts_with(kPrefix)) spi::unavailable("the VM's operation is not known");
  return table.substr(kPrefix.size());
}

}  // namespace

std::optional<spi::VmSafepoint> readSafepoint(const Vm& vm, const Collector& collector,
                                              const ThreadStructs& threads) {
  constexpr std::uint32_t kRunning = 0;
  constexpr std::uint32_t kReached = 2;

  const bool isCollecting = collector.isPausing;
  const std::uint32_t state =
      isCollecting
          ? kReached
          : vm.memory.u32(requireStaticMember(vm.libjvm, "SafepointSynchronize", "_state"));
  if (state == kRunning) return std::nullopt;
  if (state > kReached) spi::corrupt("the safepoint's state is {}", state);

  spi::VmSafepoint safepoint{state == kReached,
                             vm.gaps.readDetail("the operation for which the VM had stopped",
                                                [&] { return currentOperation(vm); }),
                             {}};
  if (isCollecting && !safepoint.operation) safepoint.operation = "garbage collection";
  if (safepoint.reached) return safepoint;
  for (const Address thread : threads.all()) {
    const auto activity = vm.gaps.readDetail("whether a thread has stopped for a safepoint",
                                             [&] { return threads.activity(thread); });
    if (activity == ThreadStructs::Activity::InJava || activity == ThreadStructs::Activity::InVm)
      safepoint.notStopped.push_back({.structure = thread});
  }
  return safepoint;
}

}  // namespace jdump::hotspot
