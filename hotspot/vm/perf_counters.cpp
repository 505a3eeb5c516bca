#include "hotspot/vm/perf_counters.h"

#include "spi/failure.h"

namespace jdump::hotspot {

std::optional<Address> PerfCounters::dataOf(const std::string& name) {
  const VmTables& tables = vm_.tables;
  if (next_ == 0) {
    const Address prologue = tables.member("PerfMemory::_prologue").read();
    if (prologue == 0) spi::unavailable("the VM ran with -XX:-UsePerfData");
    next_ = prologue + tables.member("PerfDataPrologue::entry_offset").read(prologue);
  }
  const Address top = tables.member("PerfMemory::_top").read();
  const Member length = tables.member("PerfDataEntry::entry_length");
  const Member nameOffset = tables.member("PerfDataEntry::name_offset");
  constexpr std::size_t kMostCounters = 100'000;
  for (std::size_t steps = 0; !entries_.contains(name); next_ += length.read(next_)) {
    if (next_ >= top || length.read(next_) == 0) return std::nullopt;
    if (++steps > kMostCounters) spi::corrupt("the VM's counters have no end");
    entries_.emplace(vm_.memory.cString(next_ + nameOffset.read(next_)), next_);
  }
  const Address entry = entries_.at(name);
  return entry + tables.member("PerfDataEntry::data_offset").read(entry);
}

std::optional<std::int64_t> PerfCounters::number(const std::string& name) {
  const auto data = dataOf(name);
  return data ? std::optional(static_cast<std::int64_t>(vm_.memory.word(*data))) : std::nullopt;
}

std::optional<std::string> PerfCounters::text(const std::string& name) {
  const auto data = dataOf(name);
  return data ? std::optional(vm_.memory.cString(*data)) : std::nullopt;
}

}  // namespace jdump::hotspot
