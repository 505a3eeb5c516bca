// No table describes these records, and their sizes differ even between updates of one release. So
// each layout is tried, and taken only if its numbers agree with each other.
#include "hotspot/vm/memory_tracking.h"

#include <algorithm>
#include <numeric>

#include "hotspot/vm/libjvm_symbols.h"

namespace jdump::hotspot {
namespace {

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

}  // namespace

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

}  // namespace jdump::hotspot
