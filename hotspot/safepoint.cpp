#include "hotspot/safepoint.h"

namespace jdump::hotspot {
namespace {

Address symbol(const Vm& vm, std::string_view name) {
  if (const auto address = vm.libjvm.internalSymbol(name)) return *address;
  spi::unavailable("{} has been stripped of its symbols", vm.libjvm.facts().path);
}

/// An operation's class is its name.
std::string currentOperation(const Vm& vm) {
  const Address operation = vm.memory.word(symbol(vm, "_ZN8VMThread17_cur_vm_operationE"));
  constexpr std::string_view kPrefix = "vtable for VM_";
  const std::string table = vm.libjvm.symbolAt(vm.memory.word(operation)).value_or("");
  if (!table.starts_with(kPrefix)) spi::unavailable("the VM's operation is not known");
  return table.substr(kPrefix.size());
}

}  // namespace

std::optional<Safepoint> readSafepoint(const Threads& threads) {
  constexpr std::uint32_t kRunning = 0;
  constexpr std::uint32_t kReached = 2;
  const Vm& vm = threads.vm;
  const bool isCollecting = threads.heap.collector().isPausing;
  const std::uint32_t state =
      isCollecting ? kReached : vm.memory.u32(symbol(vm, "_ZN20SafepointSynchronize6_stateE"));
  if (state == kRunning) return std::nullopt;
  if (state > kReached) spi::corrupt("the safepoint's state is {}", state);

  Safepoint safepoint{state == kReached, spi::ifReadable([&] { return currentOperation(vm); }), {}};
  if (isCollecting && !safepoint.operation) safepoint.operation = "garbage collection";
  if (safepoint.reached) return safepoint;
  for (const JavaThread thread : threads.all()) {
    if (thread.isVirtual()) continue;
    const auto doing = spi::ifReadable([&] { return threads.list.activity(*thread.vmAddress()); });
    if (doing == ThreadList::Activity::InJava || doing == ThreadList::Activity::InVm) {
      safepoint.notStopped.push_back(thread.mountedThread().value_or(thread));
    }
  }
  return safepoint;
}

}  // namespace jdump::hotspot
