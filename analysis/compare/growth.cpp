#include "analysis/compare/growth.h"

#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <map>
#include <unordered_set>

#include "analysis/memory/heap_use.h"
#include "analysis/threads/common_name.h"

namespace jdump::analysis {
namespace {

using Amounts = std::map<std::string, std::uint64_t>;
/// None if the dump cannot say.
using Measure = std::function<std::optional<Amounts>(const Diagnosis&)>;

Amounts countThreads(const Diagnosis& diagnosis, bool withVirtual) {
  static const RE2 kNumber(R"(\d+)", RE2::Latin1);
  Amounts counts;
  for (const JavaThread thread : diagnosis.threads) {
    if (thread.isVirtual() && !withVirtual) continue;
    std::string name = thread.name();
    RE2::GlobalReplace(&name, kNumber, "*");
    ++counts[name];
  }
  return counts;
}

std::optional<Amounts> countQueuedTasks(const Diagnosis& diagnosis) {
  if (!diagnosis.dump.format().hasObjects) return std::nullopt;
  Amounts counts;
  std::unordered_set<const ThreadPool*> seen;
  for (const JavaThread thread : diagnosis.activity.inTask) {
    const ThreadPool* pool = thread.isVirtual() ? nullptr : thread.pool();
    if (pool != nullptr && !pool->workers.empty() && seen.insert(pool).second)
      counts[commonName(pool->workers)] += pool->queuedTasks.value_or(0);
  }
  return counts;
}

Measure usedBytesOf(std::optional<HeapUse> Health::*area) {
  return [area](const Diagnosis& diagnosis) -> std::optional<Amounts> {
    const std::optional<HeapUse>& use = diagnosis.health.*area;
    return use ? std::optional(Amounts{{"", use->usedBytes}}) : std::nullopt;
  };
}

std::optional<Amounts> measureClasses(const Diagnosis& diagnosis) {
  const auto histogram = diagnosis.runtime->histogram();
  if (!histogram) return std::nullopt;
  Amounts bytes;
  for (const ClassCount& each : histogram->classes) {
    bytes[each.type.name()] += each.bytes;
  }
  return bytes;
}

std::optional<Amounts> measureHolders(const Diagnosis& diagnosis) {
  const auto use = diagnosis.runtime->memoryUse();
  if (!use || !use->reachable) return std::nullopt;
  Amounts bytes;
  for (const Holder& holder : use->holders) {
    bytes[holder.name] += holder.retainedBytes;
  }
  for (const auto* outside : {&use->directHolders, &use->nativeHolders}) {
    for (const Holder& holder : *outside) {
      bytes[holder.name] += holder.amount;
    }
  }
  return bytes;
}

std::optional<Amounts> measureAreas(const Diagnosis& diagnosis) {
  const auto use = diagnosis.runtime->memoryUse();
  if (!use || !use->process) return std::nullopt;
  Amounts bytes;
  for (const MemoryArea& area : use->areas) {
    bytes[std::string(areaNoun(area.kind))] = area.residentBytes.value_or(0);
  }
  return bytes;
}

std::optional<Amounts> measureProcess(const Diagnosis& diagnosis) {
  const std::optional<ProcessSize>& size = diagnosis.health.process;
  return size ? std::optional(Amounts{{"the process", size->residentBytes}}) : std::nullopt;
}

std::optional<Amounts> measureNativeOwners(const Diagnosis& diagnosis) {
  const auto use = diagnosis.runtime->memoryUse();
  if (!use || !use->allocator) return std::nullopt;
  Amounts bytes{{"free", use->allocator->freeResidentBytes}};
  for (const NativeBlocks& blocks : use->allocator->owners) {
    using enum NativeBlocks::Kind;
    if (blocks.kind == OfDirectBuffers) continue;
    bytes[blocks.kind == Leaked ? "leaked"
                                : "of " + (blocks.kind == OfVm ? "the VM" : blocks.owner)] +=
        blocks.bytes;
  }
  return bytes;
}

}  // namespace

std::vector<Growth> findGrowth(const Diagnosis& first, const Diagnosis& last, HeapTracing tracing) {
  using enum Growth::Kind;
  constexpr std::size_t kMostOfKind = 5;
  constexpr std::uint64_t kLeastBytes = 1 << 20;
  std::vector<Growth> all;
  const auto compare = [&](Growth::Kind kind, std::uint64_t least, const Measure& measure) {
    auto before = measure(first);
    const auto after = before ? measure(last) : std::nullopt;
    if (!after) return;
    std::vector<Growth> grown;
    for (const auto& [name, amount] : *after) {
      const std::uint64_t from = (*before)[name];
      if (amount >= from + std::max(least, from / 20)) grown.push_back({kind, name, from, amount});
    }
    std::ranges::stable_sort(grown, std::greater(),
                             [](const Growth& each) { return each.to - each.from; });
    std::copy_n(grown.begin(), std::min(grown.size(), kMostOfKind), std::back_inserter(all));
  };
  const bool isSameFormat = first.dump.format().id == last.dump.format().id;
  compare(Threads, 3, [&](const Diagnosis& each) { return countThreads(each, isSameFormat); });
  compare(Queue, 3, countQueuedTasks);
  compare(Heap, kLeastBytes, usedBytesOf(&Health::heap));
  compare(Metaspace, kLeastBytes, usedBytesOf(&Health::metaspace));
  compare(DirectMemory, kLeastBytes, usedBytesOf(&Health::directMemory));
  compare(Area, 16 * kLeastBytes, measureProcess);
  if (tracing != HeapTracing::Never) {
    compare(Area, 16 * kLeastBytes, measureAreas);
    compare(NativeOwner, 16 * kLeastBytes, measureNativeOwners);
    compare(Class, kLeastBytes, measureClasses);
    compare(Holder, kLeastBytes, measureHolders);
  }
  return all;
}

}  // namespace jdump::analysis
