#include "hotspot/vm/native_memory.h"

#include "hotspot/vm/libjvm_symbols.h"
#include "hotspot/vm/memory_tracking.h"
#include "hotspot/vm/perf_counters.h"
#include "spi/limits.h"

namespace jdump::hotspot {
namespace {

// Up to JDK 15 a variable has the words of both kinds of Metaspace. From 16, a context's second
// word leads to its list of spaces, and that one's fourth to a limiter, which begins with their
// sum.
std::uint64_t committedMetaspace(const Vm& vm) {
  const spi::Memory& memory = vm.memory;
  if (vm.rules.feature() < 16) {
    const Address words = requireStaticMember(
        vm.libjvm, vm.rules.feature() < 11 ? "MetaspaceAux" : "MetaspaceUtils", "_capacity_words");
    return (memory.word(words) + memory.word(words + kWordSize)) * kWordSize;
  }
  const Address context = memory.word(
      requireSymbol(vm.libjvm, "_ZN9metaspace16MetaspaceContext23_nonclass_space_contextE"));
  const Address spaces = memory.word(spi::plusWords(context, 1));
  return memory.word(memory.word(spi::plusWords(spaces, 3))) * kWordSize;
}

std::vector<spi::AddressRange> committedCode(const Vm& vm) {
  const VmTables& tables = vm.tables;
  std::vector<Address> heaps;
  if (const auto only = tables.findMember("CodeCache::_heap")) {
    heaps.push_back(only->read());
  } else {
    const Address list = tables.member("CodeCache::_heaps").read();
    const std::uint64_t count =
        tables.member({"GrowableArrayBase::_len", "GenericGrowableArray::_len"}).read(list);
    if (count > spi::limits::kDepth) spi::corrupt("the VM claims to have {} code heaps", count);
    for (std::uint64_t i = 0; i < count; ++i) {
      heaps.push_back(
          vm.memory.word(tables.member("GrowableArray<int>::_data").read(list) + i * kWordSize));
    }
  }
  std::vector<spi::AddressRange> ranges;
  for (const Address heap : heaps) {
    const Address space = tables.member("CodeHeap::_memory").in(heap);
    ranges.push_back({tables.member("VirtualSpace::_low").read(space),
                      tables.member("VirtualSpace::_high").read(space)});
  }
  return ranges;
}

}  // namespace

std::optional<std::uint64_t> metaspaceLimit(const Vm& vm) {
  // Without the option, the flag is the largest number, or a little less.
  const auto limit = vm.flags.value("MaxMetaspaceSize", kWordSize);
  return limit && *limit < INT64_MAX ? limit : std::nullopt;
}

std::uint64_t metaspaceBytes(const Vm& vm) {
  constexpr std::uint64_t kMoreThanAny = std::uint64_t{1} << 40;
  const auto exact = spi::attempt([&] { return committedMetaspace(vm); });
  if (exact && *exact != 0 && *exact < kMoreThanAny) return *exact;
  // The counter is set after each collection.
  const auto counted =
      spi::probe([&] { return PerfCounters(vm).number("sun.gc.metaspace.capacity"); });
  if (counted > 0) return static_cast<std::uint64_t>(*counted);
  spi::orThrow(exact);
  spi::corrupt("the VM's count of Metaspace is damaged");
}

spi::VmMemory readNativeMemory(const Vm& vm, spi::Gaps& gaps) {
  spi::VmMemory memory;
  gaps.readDetail("the size of Metaspace", [&] {
    memory.areas.push_back({MemoryArea::Kind::Metaspace, metaspaceBytes(vm), metaspaceLimit(vm)});
  });
  gaps.readDetail("the size of the code cache", [&] {
    memory.addCode(committedCode(vm), vm.flags.value("ReservedCodeCacheSize", kWordSize));
  });
  gaps.readDetail("the VM's tracking of native memory", [&] { memory.tracked = readTracking(vm); });
  return memory;
}

}  // namespace jdump::hotspot
