#include "hotspot/perf_counters.h"

namespace jdump::hotspot {

std::optional<std::int64_t> perfCounter(const Vm& vm, std::string_view name) {
  return spi::ifReadable([&] {
    const Address prologue = vm.tables.member("PerfMemory::_prologue").read();
    const Address top = vm.tables.member("PerfMemory::_top").read();
    const Member length = vm.tables.member("PerfDataEntry::entry_length");
    const Member nameOffset = vm.tables.member("PerfDataEntry::name_offset");
    Address entry = prologue + vm.tables.member("PerfDataPrologue::entry_offset").read(prologue);
    for (; entry < top && length.read(entry) != 0; entry += length.read(entry)) {
      if (vm.memory.cString(entry + nameOffset.read(entry)) != name) continue;
      const Address data = entry + vm.tables.member("PerfDataEntry::data_offset").read(entry);
      return static_cast<std::int64_t>(vm.memory.word(data));
    }
    spi::unavailable("the VM has no counter {}", name);
  });
}

}  // namespace jdump::hotspot
