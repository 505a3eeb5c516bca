// Memory that has run out, or nearly, and that no collection can free.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/findings/finding_kinds.h"
#include "analysis/memory/heap_use.h"
#include "analysis/signature_names.h"

namespace jdump::analysis {
namespace {

using AreaKind = MemoryArea::Kind;

/// A smaller holder is not what the memory went to.
constexpr double kLeadingShare = 0.25;

double ratio(std::uint64_t part, std::uint64_t whole) {
  return whole != 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

/// One kind of memory that is short.
struct Shortage {
  /// As in JSON.
  std::string_view area;
  /// As the object of "holds 90% of".
  std::string_view noun;
  /// What no collection can free, and the limit.
  HeapUse use;
  std::span<const Holder> holders;
  /// What the holders' amounts are parts of.
  std::uint64_t whole = 0;
  Sentence evidence;
  bool countsClasses = false;
};

Finding findingOf(const Shortage& shortage, Sentence summary, std::string signatureName,
                  const Holder* leader) {
  DataRecord data{{"area", std::string(shortage.area)},
                  {"used_bytes", shortage.use.usedBytes},
                  {"limit_bytes", {}},
                  {"holder", {}},
                  {"share", {}}};
  if (shortage.use.maxBytes != 0) data[2].value = shortage.use.maxBytes;
  if (leader != nullptr) {
    data[3].value = leader->name;
    data[4].value = ratio(leader->amount, shortage.whole);
  }
  Explanation explanation{.summary = std::move(summary),
                          .evidence = shortage.evidence,
                          .data = {"memory", std::move(data)},
                          .nextStep = "For more: jdump-analyze memory CORE",
                          .countsClasses = shortage.countsClasses};
  // A few are shown, and none that is tiny beside the first.
  for (const Holder& holder : shortage.holders) {
    if (explanation.holders.size() < 3 && 10 * holder.amount >= shortage.holders.front().amount)
      explanation.holders.push_back(holder);
  }
  return {
      .threads = {}, .signatureNames = {std::move(signatureName)}, .form = std::move(explanation)};
}

Finding blameHolder(const Shortage& shortage, const ReachableHeap& heap) {
  const Holder* first = shortage.holders.empty() ? nullptr : &shortage.holders.front();
  const double share = first != nullptr ? ratio(first->amount, shortage.whole) : 0;
  if (share < kLeadingShare && !heap.isWhole)
    return findingOf(shortage, {fmt::format("it is not known who holds {}", shortage.noun)},
                     fmt::format("{} with an unknown holder", shortage.area), nullptr);
  if (share < kLeadingShare)
    return findingOf(shortage, {fmt::format("no one holder has a quarter of {}", shortage.noun)},
                     fmt::format("{} with no one holder", shortage.area), nullptr);
  // Compilers number anonymous classes through the whole class.
  return findingOf(shortage,
                   {fmt::format("{} holds {:.0f}% of {}", first->name, 100 * share, shortage.noun)},
                   replaceAll(first->stableName, R"(\$\d+\b)", ""), first);
}

void addErrorCount(std::uint64_t errors, Sentence& evidence) {
  if (errors != 0)
    evidence.insert(evidence.end(),
                    {" The VM has thrown ", Count{errors, "OutOfMemoryError"}, " for want of it."});
}

/// The sentence gives the limit only if it is known.
Sentence withLimit(Sentence beginning, const std::string& preposition, std::uint64_t limit,
                   const std::string& ending) {
  if (limit != 0) beginning.insert(beginning.end(), {preposition, Size{limit}});
  beginning.emplace_back(ending);
  return beginning;
}

/// What long-lived objects can fill. A fixed young generation keeps its survivor spaces free.
std::uint64_t usableHeap(const Health& health, std::uint64_t limit) {
  if (health.copyReserveBytes != 0) return limit - std::min(health.copyReserveBytes, limit / 2);
  if (!health.oldGeneration || health.oldGeneration->maxBytes > limit) return limit;
  return limit - (limit - health.oldGeneration->maxBytes) / 5;
}

std::optional<Finding> findHeapShortage(const Observations& observed, const MemoryUse& use,
                                        bool isUnderPressure) {
  const ReachableHeap& heap = *use.reachable;
  const auto area = std::ranges::find(use.areas, AreaKind::JavaHeap, &MemoryArea::kind);
  const std::uint64_t limit = area != use.areas.end() ? area->limitBytes.value_or(0) : 0;
  const Health& health = observed.health;
  const bool hasRunOut = observed.memory.exhausted == AreaKind::JavaHeap;
  const double share = ratio(heap.liveBytes, limit);
  // An array that doubles fails long before the heap is full.
  const bool isMuch = share >= kLeadingShare || limit == 0;
  if (!hasRunOut && !isNearlyFull(HeapUse{heap.liveBytes, usableHeap(health, limit)}) &&
      !(isUnderPressure && share >= 0.5) && !(health.heapErrors != 0 && isMuch))
    return std::nullopt;
  Shortage shortage{
      "java_heap",
      "the heap",
      {heap.liveBytes, limit},
      use.holders,
      heap.liveBytes,
      withLimit({Size{heap.liveBytes}}, " of the heap's ", limit, " cannot be freed.")};
  if (!hasRunOut) addErrorCount(health.heapErrors, shortage.evidence);
  if (isMuch || !heap.isWhole) return blameHolder(shortage, heap);
  shortage.holders = {};
  shortage.evidence = {"Only ", Size{heap.liveBytes}, " of the heap's ", Size{limit},
                       " can be reached."};
  return findingOf(shortage, {"the heap had room, so one request was too large"},
                   "one large request", nullptr);
}

std::optional<Finding> findMetaspaceShortage(const Observations& observed, const MemoryUse& use) {
  const auto area = std::ranges::find(use.areas, AreaKind::Metaspace, &MemoryArea::kind);
  if (area == use.areas.end()) return std::nullopt;
  const std::uint64_t classes = area->count.value_or(0);
  const HeapUse committed{area->usedBytes, area->limitBytes.value_or(0)};
  // The classes that nothing leads to go with the next full collection.
  const bool areAlive = isNearlyFull(HeapUse{use.reachable->classes, classes});
  const bool hasRunOut = observed.memory.exhausted == AreaKind::Metaspace;
  const std::uint64_t errors = observed.health.metaspaceErrors;
  const bool isShort =
      isNearlyFull(committed) || (errors != 0 && 2 * committed.usedBytes >= committed.maxBytes);
  if (!hasRunOut && !(areAlive && isShort)) return std::nullopt;
  Shortage shortage{"metaspace",
                    "the classes in Metaspace",
                    committed,
                    use.classHolders,
                    use.reachable->classes,
                    withLimit({"Metaspace takes ", Size{committed.usedBytes}}, " of ",
                              committed.maxBytes, fmt::format(", for {} classes.", classes)),
                    true};
  if (!hasRunOut) addErrorCount(errors, shortage.evidence);
  return blameHolder(shortage, *use.reachable);
}

std::optional<Finding> findDirectShortage(const Observations& observed, const MemoryUse& use) {
  const auto& counted = observed.health.directMemory;
  const HeapUse live{use.reachable->directBytes, counted ? counted->maxBytes : 0};
  const bool hasRunOut = observed.memory.exhausted == AreaKind::Direct;
  if (!hasRunOut && !isNearlyFull(live)) return std::nullopt;
  Shortage shortage{"direct",
                    "the direct memory",
                    live,
                    use.directHolders,
                    live.usedBytes,
                    withLimit({"Direct buffers that cannot be freed take ", Size{live.usedBytes}},
                              " of ", live.maxBytes, ".")};
  if (ratio(live.usedBytes, live.maxBytes) >= kLeadingShare || !use.reachable->isWhole)
    return blameHolder(shortage, *use.reachable);
  shortage.holders = {};
  return findingOf(shortage, {"direct memory had room, so one request was too large"},
                   "one large request", nullptr);
}

// The limit is the system's, and a core does not have it.
std::optional<Finding> findNativeShortage(const Observations& observed, const MemoryUse& use) {
  if (observed.memory.exhausted != AreaKind::Other || use.areas.empty()) return std::nullopt;
  std::uint64_t total = 0;
  for (const MemoryArea& area : use.areas) {
    total += area.usedBytes;
  }
  const MemoryArea& largest = *std::ranges::max_element(use.areas, {}, &MemoryArea::usedBytes);
  return findingOf({"other",
                    "",
                    {total, 0},
                    {},
                    0,
                    {"The system's limits, and what other processes took, are not in a core."}},
                   {"the process had about ", Size{total}, ", with ", Size{largest.usedBytes},
                    fmt::format(" in {}", areaNoun(largest.kind))},
                   "native memory", nullptr);
}

std::vector<Finding> findMemory(const Observations& observed, std::span<const Finding> worse) {
  if (observed.memory.reachable() == nullptr) return {};
  const MemoryUse& use = *observed.memory.use;
  const bool isUnderPressure =
      std::ranges::any_of(worse, [](const Finding& each) { return each.kind->followsFromMemory; });
  std::vector<Finding> all;
  for (auto [area, found] :
       {std::pair(AreaKind::JavaHeap, findHeapShortage(observed, use, isUnderPressure)),
        std::pair(AreaKind::Metaspace, findMetaspaceShortage(observed, use)),
        std::pair(AreaKind::Direct, findDirectShortage(observed, use)),
        std::pair(AreaKind::Other, findNativeShortage(observed, use))}) {
    if (!found) continue;
    auto& explanation = std::get<Explanation>(found->form);
    explanation.explainsCrash = area == observed.memory.exhausted && area != AreaKind::Other;
    explanation.explainsPressure = area == AreaKind::JavaHeap;
    all.insert(area == observed.memory.exhausted ? all.begin() : all.end(), std::move(*found));
  }
  return all;
}

}  // namespace

FindingKind memoryKind() {
  return {.name = "memory",
          .title = "MEMORY",
          .needs = FindingKind::Needs::AllStacks,
          .blocked = FindingKind::Blocked::AsFound,
          .find = findMemory};
}

}  // namespace jdump::analysis
