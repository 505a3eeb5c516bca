#include "hotspot/vm/native_memory.h"

#include "hotspot/vm/libjvm_symbols.h"
#include "hotspot/vm/memory_tracking.h"
#include "hotspot/vm/perf_counters.h"
#include "spi/limits.h"

namespace jdump::hotspot {
namespace {

// Up to JDK 15 each kind of Metaspace has a list of spaces, whose fifth word is its committed
// words. From 16 one limiter begins with their sum.
std::uint64_t committedWords(const Vm& vm) {
  if (vm.rules.feature() >= 16)
    return vm.memory.word(requireSymbol(vm.libjvm, "_ZN9metaspaceL16g_global_limiterE"));
  std::uint64_t words = 0;
  for (const std::string_view name : {"_space_list", "_class_space_list"}) {
    const Address list = vm.memory.word(requireStaticMember(vm.libjvm, "Metaspace", name));
    if (list != 0) words += vm.memory.word(spi::plusWords(list, 4));
  }
  return words;
}

// Up to JDK 15 what unloaded classes had stays committed, in chunks that the next loaders get.
std::uint64_t occupiedWords(const Vm& vm) {
  if (vm.rules.feature() >= 16) return committedWords(vm);
  const Address words = requireStaticMember(
      vm.libjvm, vm.rules.feature() < 11 ? "MetaspaceAux" : "MetaspaceUtils", "_capacity_words");
  return vm.memory.word(words) + vm.memory.word(words + kWordSize);
}

HeapUse measureMetaspace(const Vm& vm, spi::Gaps& gaps, std::uint64_t (*readWords)(const Vm&)) {
  constexpr std::uint64_t kMoreThanAny = std::uint64_t{1} << 37;
  const std::uint64_t limit = metaspaceLimit(vm).value_or(0);
  const auto exact = gaps.readDetail("the present size of Metaspace", [&] {
    const std::uint64_t words = readWords(vm);
    if (words == 0 || words >= kMoreThanAny) spi::corrupt("the VM's count of it is damaged");
    return words * kWordSize;
  });
  if (exact) return {*exact, limit};
  const auto counted = PerfCounters(vm).number("sun.gc.metaspace.capacity");
  if (counted.value_or(0) <= 0) spi::unavailable("no collection has counted it");
  return {static_cast<std::uint64_t>(*counted), limit, false};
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

HeapUse metaspaceUse(const Vm& vm) { return measureMetaspace(vm, vm.gaps, occupiedWords); }

spi::VmMemory readNativeMemory(const Vm& vm, spi::Gaps& gaps) {
  spi::VmMemory memory;
  gaps.readDetail("the size of Metaspace", [&] {
    const HeapUse use = measureMetaspace(vm, gaps, committedWords);
    memory.areas.push_back(
        {MemoryArea::Kind::Metaspace, use.usedBytes, metaspaceLimit(vm), !use.isCurrent});
  });
  gaps.readDetail("the size of the code cache", [&] {
    memory.addCode(committedCode(vm), vm.flags.value("ReservedCodeCacheSize", kWordSize));
  });
  gaps.readDetail("the VM's tracking of native memory", [&] { memory.tracked = readTracking(vm); });
  return memory;
}

}  // namespace jdump::hotspot
