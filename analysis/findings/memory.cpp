// Memory that has run out, or nearly, and that no collection can free.
#include <fmt/core.h>

#include <algorithm>

#include "analysis/causes/failures.h"
#include "analysis/findings/finding_kinds.h"
#include "analysis/memory/heap_use.h"
#include "analysis/memory/process_account.h"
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

/// The area that the errors with no recorded cause were likely for: the fullest, if it is half
/// full.
std::optional<AreaKind> likelyCauseOfErrors(const Observations& observed) {
  const Health& health = observed.health;
  const MemoryUse& use = *observed.memory.use;
  // The error that the dump was taken for may be among them, and its cause is known.
  if (health.unexplainedErrors == 0 || observed.memory.exhausted) return std::nullopt;
  std::optional<AreaKind> fullest;
  double most = 0.5;
  for (const MemoryArea& area : use.areas) {
    std::uint64_t held = 0;
    if (area.kind == AreaKind::JavaHeap) held = use.reachable->liveBytes;
    if (area.kind == AreaKind::Metaspace && health.metaspace) held = health.metaspace->usedBytes;
    if (area.kind == AreaKind::Direct) held = use.reachable->directBytes;
    if (const double share = ratio(held, area.limitBytes.value_or(0)); share >= most) {
      most = share;
      fullest = area.kind;
    }
  }
  return fullest;
}

/// The OutOfMemoryErrors that the VM has lived through, for want of one area.
struct SurvivedErrors {
  SurvivedErrors(const Observations& observed, AreaKind area)
      : likely(likelyCauseOfErrors(observed) == area ? observed.health.unexplainedErrors : 0) {
    if (area == AreaKind::JavaHeap) certain = observed.health.heapErrors;
    if (area == AreaKind::Metaspace) certain = observed.health.metaspaceErrors;
    if (area == AreaKind::Direct) certain = observed.health.directErrors;
  }

  bool any() const { return certain + likely != 0; }

  void addTo(Sentence& evidence) const {
    if (!any()) return;
    append(evidence, {" The VM has thrown ", Count{certain + likely, "OutOfMemoryError"},
                      certain == 0  ? ", likely for want of it."
                      : likely == 0 ? " for want of it."
                                    : ", some or all for want of it."});
  }

  std::uint64_t certain = 0;
  std::uint64_t likely = 0;
};

/// The sentence gives the limit only if it is known.
Sentence withLimit(Sentence beginning, const std::string& preposition, std::uint64_t limit,
                   const std::string& ending) {
  if (limit != 0) append(beginning, {preposition, Size{limit}});
  beginning.emplace_back(ending);
  return beginning;
}

/// What long-lived objects can fill. A fixed young generation keeps its survivor spaces free.
std::uint64_t usableHeap(const Health& health, std::uint64_t limit) {
  if (health.copyReserveBytes != 0) return limit - std::min(health.copyReserveBytes, limit / 2);
  if (!health.oldGeneration || health.oldGeneration->maxBytes > limit) return limit;
  return limit - (limit - health.oldGeneration->maxBytes) / 5;
}

/// Whether the latest collection was a full one, and left the heap less than half full.
bool hadRoomAfterFullCollection(const Health& health) {
  if (!health.collections || health.collections->empty() || !health.heap) return false;
  const auto latest = std::ranges::max_element(*health.collections, {}, [](const auto& each) {
    return std::pair(each.countsSteps ? std::nullopt : each.lastEnd, each.isFull);
  });
  return latest->isFull && latest->count != 0 && health.heap->usedBytes < health.heap->maxBytes / 2;
}

/// For a VM that died for want of heap. None if what is held is to blame.
std::optional<Finding> findOtherCauseOfDeath(const Observations& observed, const HeapUse& live) {
  const Health& health = observed.health;
  const std::optional<std::uint64_t> request = observed.dump.crash()->wantedBytes;
  const bool isMuchHeld = ratio(live.usedBytes, live.maxBytes) >= kLeadingShare;
  const auto finding = [&](std::string summary, std::string signatureName) {
    Sentence evidence{"Only ", Size{live.usedBytes}, " of the heap's ", Size{live.maxBytes},
                      " can be reached."};
    if (request) append(evidence, {" The request was for ", Size{*request}, "."});
    return findingOf({"java_heap", "the heap", live, {}, 0, std::move(evidence)},
                     {std::move(summary)}, std::move(signatureName), nullptr);
  };
  const bool wouldFit = !isNearlyFull(
      HeapUse{live.usedBytes + request.value_or(0), usableHeap(health, live.maxBytes)});
  if (health.wasCollectorLockedOut && !observed.memory.isArrayTooLong && wouldFit &&
      (request || !isMuchHeld))
    return finding("the heap had room, but JNI critical regions likely kept the collector out",
                   "JNI critical regions");
  // An array that grows asks for up to twice what it holds.
  const bool isLarge = ratio(request.value_or(0), live.maxBytes) >= kLeadingShare &&
                       (!isMuchHeld || *request / 3 > live.usedBytes);
  if (isLarge || (observed.memory.isArrayTooLong && !isMuchHeld))
    return finding("the heap had room, so one request was too large", "one large request");
  if (isMuchHeld) return std::nullopt;
  if (!request && hadRoomAfterFullCollection(health))
    return finding("the heap had room after a full collection, so one request was likely too large",
                   "one large request");
  return finding("little of the heap is held now, and it is not known why the request failed",
                 "java_heap with an unknown cause");
}

std::optional<Finding> findHeapShortage(const Observations& observed, const MemoryUse& use,
                                        bool isUnderPressure) {
  const ReachableHeap& heap = *use.reachable;
  const auto area = std::ranges::find(use.areas, AreaKind::JavaHeap, &MemoryArea::kind);
  const std::uint64_t limit = area != use.areas.end() ? area->limitBytes.value_or(0) : 0;
  const Health& health = observed.health;
  const bool hasRunOut = observed.memory.exhausted == AreaKind::JavaHeap;
  const SurvivedErrors errors(observed, AreaKind::JavaHeap);
  const double share = ratio(heap.liveBytes, limit);
  // An array that doubles fails long before the heap is full.
  const bool isMuch = share >= kLeadingShare || limit == 0;
  if (!hasRunOut && !isNearlyFull(HeapUse{heap.liveBytes, usableHeap(health, limit)}) &&
      !(isUnderPressure && share >= 0.5) && !(errors.any() && isMuch))
    return std::nullopt;
  if (hasRunOut && heap.isWhole && limit != 0) {
    if (auto other = findOtherCauseOfDeath(observed, {heap.liveBytes, limit})) return other;
  }
  Shortage shortage{
      "java_heap",
      "the heap",
      {heap.liveBytes, limit},
      use.holders,
      heap.liveBytes,
      withLimit({Size{heap.liveBytes}}, " of the heap's ", limit, " cannot be freed.")};
  if (!hasRunOut) errors.addTo(shortage.evidence);
  if (health.wasCollectorLockedOut && share < 0.5)
    append(shortage.evidence, {" JNI critical regions have held up collections, which can also "
                               "cause the error."});
  return blameHolder(shortage, heap);
}

std::optional<Finding> findMetaspaceShortage(const Observations& observed, const MemoryUse& use) {
  const auto area = std::ranges::find(use.areas, AreaKind::Metaspace, &MemoryArea::kind);
  if (area == use.areas.end()) return std::nullopt;
  const std::uint64_t classes = area->count.value_or(0);
  // The area may include what is free for reuse.
  const HeapUse taken =
      observed.health.metaspace.value_or(HeapUse{area->usedBytes, area->limitBytes.value_or(0)});
  // The classes that nothing leads to go with the next full collection.
  const bool areAlive = isNearlyFull(HeapUse{use.reachable->classes, classes});
  const bool hasRunOut = observed.memory.exhausted == AreaKind::Metaspace;
  const SurvivedErrors errors(observed, AreaKind::Metaspace);
  const bool isShort =
      isNearlyFull(taken) || (errors.any() && 2 * taken.usedBytes >= taken.maxBytes);
  if (!hasRunOut && !(areAlive && isShort)) return std::nullopt;
  Shortage shortage{"metaspace",
                    "the classes in Metaspace",
                    taken,
                    use.classHolders,
                    use.reachable->classes,
                    withLimit({"Metaspace takes ", Size{taken.usedBytes}}, " of ", taken.maxBytes,
                              fmt::format(", for {} classes.", classes)),
                    true};
  if (!hasRunOut) errors.addTo(shortage.evidence);
  return blameHolder(shortage, *use.reachable);
}

std::optional<Finding> findDirectShortage(const Observations& observed, const MemoryUse& use) {
  const auto& counted = observed.health.directMemory;
  const HeapUse live{use.reachable->directBytes, counted ? counted->maxBytes : 0};
  const bool hasRunOut = observed.memory.exhausted == AreaKind::Direct;
  const SurvivedErrors errors(observed, AreaKind::Direct);
  const bool isMuch = ratio(live.usedBytes, live.maxBytes) >= kLeadingShare;
  if (!hasRunOut && !isNearlyFull(live) && !(errors.any() && isMuch)) return std::nullopt;
  Shortage shortage{"direct",
                    "the direct memory",
                    live,
                    use.directHolders,
                    live.usedBytes,
                    withLimit({"Direct buffers that cannot be freed take ", Size{live.usedBytes}},
                              " of ", live.maxBytes, ".")};
  if (!hasRunOut) errors.addTo(shortage.evidence);
  if (isMuch || !use.reachable->isWhole) return blameHolder(shortage, *use.reachable);
  shortage.holders = {};
  // The JDK frees what it can before it gives up, unless System.gc() is switched off.
  if (counted && ratio(counted->usedBytes, counted->maxBytes) >= 0.5)
    return findingOf(shortage, {"direct memory is full of buffers that no collection has freed"},
                     "direct buffers that were not collected", nullptr);
  return findingOf(shortage, {"direct memory had room, so one request was too large"},
                   "one large request", nullptr);
}

/// For a process that is near its limit or has met it, or that has a fault outside its heap.
std::optional<Finding> findProcessShortage(const Observations& observed, const MemoryUse& use) {
  const auto account = accountFor(use);
  const bool hasRunOut = observed.memory.exhausted == AreaKind::Other;
  if (!account || !(account->isFault || hasRunOut || account->isTight)) return std::nullopt;
  Sentence size{"the process "};
  append(size, sizeOfProcess(*use.process));
  Sentence summary = account->summary;
  Sentence evidence{"The process "};
  append(evidence, sizeOfProcess(*use.process));
  evidence.emplace_back(" resident.");
  if (!account->isFault) {
    summary = std::move(size);
    append(summary, {": "});
    append(summary, account->summary);
    evidence.clear();
  }
  const HeapUse whole{use.process->residentBytes, use.process->limit.value_or(MemoryLimit()).bytes};
  Finding finding =
      findingOf({areaName(account->area), "", whole, account->holders, 0, std::move(evidence),
                 account->countsClasses},
                std::move(summary), hasRunOut ? "native memory" : account->signatureName, nullptr);
  std::get<Explanation>(finding.form).details = account->details;
  finding.next = account->next;
  // A lack of threads or of addresses has nothing to do with what is resident.
  if (account->isFault || account->isTight)
    finding.accountsFor =
        account->area == AreaKind::Direct && !hasRunOut ? AreaKind::Direct : AreaKind::Other;
  if (hasRunOut && !finding.accountsFor) finding.next.clear();
  return finding;
}

/// A test's runner, or the end of main, lets go of what had filled the heap.
std::optional<Finding> findPastShortage(const Observations& observed, const MemoryUse& use) {
  const Health& health = observed.health;
  if (!observed.isExiting() || observed.hasCrashed() || !health.heap ||
      health.heapErrors + health.unexplainedErrors == 0)
    return std::nullopt;
  const HeapUse live{use.reachable->liveBytes, health.heap->maxBytes};
  const Sentence evidence{
      "Only ",
      Size{live.usedBytes},
      " of the heap's ",
      Size{live.maxBytes},
      " is held now.",
      " A variable of the failed call held the rest, or one request was too large."};
  Finding finding =
      findingOf({"java_heap", "the heap", live, {}, 0, evidence},
                {"the JVM is exiting after an OutOfMemoryError"}, "an OutOfMemoryError", nullptr);
  std::get<Explanation>(finding.form).nextStep = {};
  finding.next = {"To see the holder, run it again with -XX:+ExitOnOutOfMemoryError."};
  return finding;
}

/// The error itself may still lie in the heap, with its stack.
void addPlaceOfError(Finding& finding, const Observations& observed) {
  if (!observed.isExiting() || observed.hasCrashed()) return;
  for (const ExceptionGroup& group : observed.heap.exceptionsInHeap()) {
    if (!hasTrait(group.example.object.javaClass(), Trait::IsOutOfMemoryError)) continue;
    Sentence what{"a request failed with "};
    append(what, describeThrown(group.example, observed));
    finding.causes.push_back({std::move(what), true});
    finding.errorStack = group.example.stack;
    return;
  }
  if (std::get<Explanation>(finding.form).holders.empty()) return;
  append(finding.next,
         {" With -XX:+ExitOnOutOfMemoryError, the report names the thread and the test too."});
}

std::vector<Finding> findMemory(const Observations& observed, std::span<const Finding> worse) {
  if (observed.memory.reachable() == nullptr) return {};
  const MemoryUse& use = *observed.memory.use;
  const bool isUnderPressure =
      std::ranges::count(worse, AreaKind::JavaHeap, &Finding::shortOf) != 0;
  std::optional<Finding> ofProcess = findProcessShortage(observed, use);
  const bool explainsDirect = ofProcess && ofProcess->accountsFor == AreaKind::Direct;
  std::vector<Finding> all;
  const auto add = [&](AreaKind area, Finding found) {
    all.insert(area == observed.memory.exhausted ? all.begin() : all.end(), std::move(found));
  };
  for (auto [area, found] :
       {std::pair(AreaKind::JavaHeap, findHeapShortage(observed, use, isUnderPressure)),
        std::pair(AreaKind::Metaspace, findMetaspaceShortage(observed, use)),
        std::pair(AreaKind::Direct, findDirectShortage(observed, use))}) {
    if (!found || (area == AreaKind::Direct && explainsDirect)) continue;
    found->accountsFor = area;
    // The process's finding would only name the same holder again.
    if (ofProcess && ofProcess->signatureNames == found->signatureNames) ofProcess.reset();
    add(area, std::move(*found));
  }
  if (ofProcess) add(explainsDirect ? AreaKind::Direct : AreaKind::Other, std::move(*ofProcess));
  if (auto past = all.empty() ? findPastShortage(observed, use) : std::nullopt)
    all.push_back(std::move(*past));
  return all;
}

}  // namespace

FindingKind memoryKind() {
  return {.name = "memory",
          .title = "MEMORY",
          .needs = FindingKind::Needs::AllStacks,
          .inCrash = FindingKind::InCrash::Counts,
          .blocked = FindingKind::Blocked::AsFound,
          .find = findMemory,
          .next = "Free what holds the memory, or raise its limit.",
          .explain = addPlaceOfError};
}

}  // namespace jdump::analysis
