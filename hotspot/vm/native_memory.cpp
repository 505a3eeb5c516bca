#include "hotspot/vm/native_memory.h"

#include <algorithm>
#include <numeric>

#include "hotspot/vm/libjvm_symbols.h"
#include "hotspot/vm/perf_counters.h"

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

// No table describes the records of -XX:NativeMemoryTracking, and their sizes differ even between
// updates of one release. So each layout is tried, and taken only if its numbers agree with each
// other.
using Amounts = std::vector<std::uint64_t>;

// From JDK 21, each name follows that of its constant. The last is "Unknown".
std::vector<std::string> categoryNames(const Vm& vm) {
  constexpr std::size_t kMostCategories = 64;
  const auto pairs = vm.libjvm.internalSymbol(staticMemberName("NMTUtil", "_strings"));
  Address at =
      pairs ? *pairs + kWordSize : requireStaticMember(vm.libjvm, "NMTUtil", "_memory_type_names");
  std::vector<std::string> names;
  for (; names.empty() || names.back() != "Unknown"; at += (pairs ? 2 : 1) * kWordSize) {
    if (names.size() == kMostCategories) spi::corrupt("the list of categories has no end");
    names.push_back(vm.memory.cString(vm.memory.word(at)));
  }
  return names;
}

struct MallocCounts {
  Amounts malloced;
  Amounts inArenas;
  std::uint64_t blocks = 0;
};

/// Each category has two counters, for malloc() and for arenas. A counter begins with a number of
/// blocks and their bytes. One for all blocks follows the categories.
MallocCounts mallocCounts(const Vm& vm, std::size_t categories) {
  const Address first = requireStaticMember(vm.libjvm, "MallocMemorySummary", "_snapshot");
  for (const Address counterSize : {2 * kWordSize, 4 * kWordSize}) {
    Amounts malloced;
    Amounts inArenas;
    std::uint64_t blocks = 0;
    Address at = first;
    for (std::size_t i = 0; i < categories; ++i, at += 2 * counterSize) {
      blocks += vm.memory.word(at);
      malloced.push_back(vm.memory.word(at + kWordSize));
      inArenas.push_back(vm.memory.word(at + counterSize + kWordSize));
    }
    // A thread may have been between the two counts.
    const std::uint64_t all = vm.memory.word(at);
    if (all != 0 && std::max(all, blocks) - std::min(all, blocks) <= all / 100)
      return {malloced, inArenas, blocks};
  }
  spi::unavailable("this release counts malloc() in a way that is not known");
}

/// Each category has its reserved bytes, its committed bytes, and in later releases their peak.
Amounts mappedBytes(const Vm& vm, std::size_t categories) {
  const Address first = requireStaticMember(vm.libjvm, "VirtualMemorySummary", "_snapshot");
  for (const Address size : {3 * kWordSize, 2 * kWordSize}) {
    Amounts committed;
    for (Address at = first; committed.size() < categories; at += size) {
      const std::uint64_t bytes = vm.memory.word(at + kWordSize);
      if (bytes > vm.memory.word(at) || bytes > vm.memory.word(at + size - kWordSize)) break;
      committed.push_back(bytes);
    }
    if (committed.size() == categories) return committed;
  }
  spi::unavailable("this release counts its mappings in a way that is not known");
}

/// What it has counted as committed, as jcmd VM.native_memory gives it. Empty if it was off. Needs
/// libjvm's symbols.
std::vector<TrackedMemory> readTracking(const Vm& vm) {
  const Address level = vm.flags.value("NativeMemoryTracking", kWordSize).value_or(0);
  if (level == 0 || vm.memory.cString(level) == "off") return {};
  const std::vector<std::string> names = categoryNames(vm);
  const auto [malloced, inArenas, blocks] = mallocCounts(vm, names.size());
  const Amounts mapped = mappedBytes(vm, names.size());
  const std::uint64_t allArenas =
      std::accumulate(inArenas.begin(), inArenas.end(), std::uint64_t{0});
  std::vector<TrackedMemory> tracked;
  for (std::size_t i = 0; i < names.size(); ++i) {
    std::uint64_t bytes = malloced[i] + inArenas[i] + mapped[i];
    // Arenas are made of chunks. How much of a stack is in use, the VM finds only when it is asked.
    if (names[i] == "Arena Chunk") bytes -= std::min(bytes, allArenas);
    // Tracking gives each block a header.
    if (names[i] == "Native Memory Tracking") bytes += blocks * 2 * kWordSize;
    if (bytes != 0 && names[i] != "Thread Stack") tracked.push_back({names[i], bytes});
  }
  return tracked;
}

// The compilers' arenas are lists of chunks, most of which are just under 32 KiB. A chunk begins
// with the next and with its length, after 16 bytes more under native memory tracking.
bool isArenaChunk(const spi::Memory& memory, spi::AddressRange block) {
  constexpr std::uint64_t kUsualSize = 32 << 10;
  constexpr std::uint64_t kMostSlack = 64;
  const auto isLength = [&](std::int64_t index) {
    const std::uint64_t length = memory.tryWord(spi::plusWords(block.begin, index)).value_or(0);
    return length < kUsualSize && length >= kUsualSize - kMostSlack;
  };
  return block.size() + kMostSlack >= kUsualSize && block.size() <= kUsualSize + kMostSlack &&
         (isLength(1) || isLength(3));
}

}  // namespace

std::optional<std::uint64_t> metaspaceLimit(const Vm& vm) {
  // Without the option, the flag is the largest number, or a little less.
  const auto limit = vm.flags.value("MaxMetaspaceSize", kWordSize);
  return limit && *limit < INT64_MAX ? limit : std::nullopt;
}

HeapUse metaspaceUse(const Vm& vm) { return measureMetaspace(vm, vm.gaps, occupiedWords); }

spi::VmMemory readNativeMemory(const Vm& vm, const CodeCache& code, spi::Gaps& gaps) {
  spi::VmMemory memory{.isOwnBlock = isArenaChunk};
  gaps.readDetail("the size of Metaspace", [&] {
    const HeapUse use = measureMetaspace(vm, gaps, committedWords);
    memory.areas.push_back(
        {MemoryArea::Kind::Metaspace, use.usedBytes, metaspaceLimit(vm), !use.isCurrent});
  });
  gaps.readDetail("the size of the code cache", [&] {
    memory.addCode(code.committed(), vm.flags.value("ReservedCodeCacheSize", kWordSize));
  });
  gaps.readDetail("the VM's tracking of native memory", [&] { memory.tracked = readTracking(vm); });
  return memory;
}

}  // namespace jdump::hotspot
