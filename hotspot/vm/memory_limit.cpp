#include "hotspot/vm/memory_limit.h"

#include "hotspot/vm/libjvm_symbols.h"

namespace jdump::hotspot {
namespace {

// The VM caches the limit in a block of two words from malloc(): the value, and the time at which
// to read it again. The objects on the way there differ by release and by version of cgroups.
std::optional<std::uint64_t> findCachedLimit(const spi::Memory& memory, Address object,
                                             std::uint64_t machine, int levels) {
  constexpr std::uint64_t kSmallestLimit = 16 << 20;
  constexpr std::uint64_t kSmallestChunk = 32;
  constexpr std::uint64_t kLargestObject = 256;
  if (object % (2 * kWordSize) != 0) return std::nullopt;
  const std::uint64_t chunkSize = memory.tryWord(object - kWordSize).value_or(0) & ~Address{7};
  if (chunkSize < kSmallestChunk || chunkSize > kLargestObject) return std::nullopt;
  const std::uint64_t value = memory.tryWord(object).value_or(0);
  if (chunkSize == kSmallestChunk && value % spi::kPageSize == 0 && value >= kSmallestLimit &&
      value < machine)
    return value;
  for (Address at = object; levels > 0 && at < object + chunkSize - kWordSize; at += kWordSize) {
    if (const auto found =
            findCachedLimit(memory, memory.tryWord(at).value_or(1), machine, levels - 1))
      return found;
  }
  return std::nullopt;
}

std::optional<std::uint64_t> wordNamed(const Vm& vm, const std::string& symbol) {
  return spi::probe([&] { return vm.memory.word(requireSymbol(vm.libjvm, symbol)); });
}

}  // namespace

std::optional<MemoryLimit> readMemoryLimit(const Vm& vm) {
  using enum MemoryLimit::Source;
  constexpr std::uint64_t kDefaultMaxRam = std::uint64_t{128} << 30;
  const auto machine = wordNamed(vm, "_ZN2os5Linux16_physical_memoryE");
  auto subsystem = wordNamed(vm, "cgroup_subsystem");
  if (!subsystem) subsystem = wordNamed(vm, staticMemberName("OSContainer", "cgroup_subsystem"));
  const auto container = subsystem ? findCachedLimit(vm.memory.unrecorded(), *subsystem,
                                                     machine.value_or(kDefaultMaxRam) + 1, 3)
                                   : std::nullopt;
  if (container) return MemoryLimit{*container, Container};
  // The VM itself sets the flag to what it has, if the heap is given as a percentage.
  const std::uint64_t maxRam = vm.flags.value("MaxRAM", kWordSize).value_or(0);
  const bool isGiven = maxRam != 0 && maxRam < machine.value_or(kDefaultMaxRam) &&
                       !vm.flags.isOn("NeverActAsServerClassMachine");
  if (isGiven && maxRam != kDefaultMaxRam) return MemoryLimit{maxRam, MaxRam};
  return machine ? std::optional(MemoryLimit{*machine, Machine}) : std::nullopt;
}

}  // namespace jdump::hotspot
