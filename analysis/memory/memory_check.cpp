#include "analysis/memory/memory_check.h"

#include "analysis/crash/crash_site.h"
#include "analysis/memory/heap_use.h"

namespace jdump::analysis {
namespace {

using AreaKind = MemoryArea::Kind;

bool messageHas(const Crash& crash, std::string_view words) {
  return crash.message && crash.message->find(words) != std::string::npos;
}

std::optional<AreaKind> exhaustedIn(const std::optional<Crash>& crash) {
  if (!crash || crash->cause != Crash::Cause::OutOfMemory) return std::nullopt;
  if (isHeapShortage(*crash) || messageHas(*crash, "array size")) return AreaKind::JavaHeap;
  if (messageHas(*crash, "Metaspace") || messageHas(*crash, "class space"))
    return AreaKind::Metaspace;
  return messageHas(*crash, "irect buffer") ? AreaKind::Direct : AreaKind::Other;
}

std::string_view suspicionFrom(const Health& health) {
  if (isNearlyFull(health.heap)) return "the heap is nearly full";
  if (isNearlyFull(health.oldGeneration)) return "the old generation is nearly full";
  if (isNearlyFull(health.metaspace)) return "Metaspace is nearly full";
  if (isNearlyFull(health.directMemory) || health.isDirectMemoryTight)
    return "direct memory is nearly full";
  if (isNearLimit(health.process)) return "the process is near its limit of memory";
  return health.heapErrors + health.metaspaceErrors + health.unexplainedErrors != 0
             ? "the VM has thrown an OutOfMemoryError"
             : "";
}

/// Many a healthy program is like that too.
bool isWorthALook(const Health& health) {
  constexpr std::uint64_t kMuchMalloc = 96 << 20;
  if (!health.process) return false;
  return health.mallocBytes >= std::max(kMuchMalloc, health.process->residentBytes / 5 * 2) ||
         (health.heap && mayOutgrowLimit(*health.process, health.heap->maxBytes));
}

}  // namespace

std::optional<Problem> whyNotToTrace(HeapTracing tracing) {
  if (tracing != HeapTracing::Never) return std::nullopt;
  return Problem{ProblemKind::Limit, "the heap was not to be traced", "leave out --heap never"};
}

MemoryCheck::MemoryCheck(const Dump& dump, const Health& health, HeapTracing tracing)
    : exhausted(exhaustedIn(dump.crash())),
      suspicion(exhausted ? "the VM ran out of memory" : suspicionFrom(health)) {
  if (exhausted) isArrayTooLong = messageHas(*dump.crash(), "array size");
  const auto runtime = dump.runtime();
  if (runtime && !dump.format().hasObjects && !exhausted && isNearlyFull(health.directMemory))
    whyNotTraced = Problem{ProblemKind::Unavailable, "the dump has no objects", "take a core"};
  // Whoever takes a heap dump wants to know who holds the memory.
  const bool isAsked =
      tracing == HeapTracing::Always ||
      (tracing == HeapTracing::Auto && (dump.kind() == DumpKind::HeapDump || isWorthALook(health)));
  if (!runtime || !dump.format().hasObjects || (suspicion.empty() && !isAsked)) return;
  whyNotTraced = whyNotToTrace(tracing);
  if (whyNotTraced) return;
  auto measured = runtime->memoryUse();
  if (!measured) {
    whyNotTraced = measured.problem();
    return;
  }
  use = *std::move(measured);
  if (!use->reachable && !use->problems.empty()) whyNotTraced = use->problems.front();
}

std::optional<Problem> MemoryCheck::whyHoldersAreUnknown() const {
  const bool isPartial = reachable() != nullptr && !reachable()->isWhole && !use->problems.empty();
  return isPartial ? use->problems.front() : whyNotTraced;
}

bool MemoryCheck::canFreeHeap(const Health& health) const {
  const ReachableHeap* heap = reachable();
  // Under GC pressure, this much would be a finding.
  return heap != nullptr && heap->isWhole && health.heap &&
         heap->liveBytes < health.heap->maxBytes / 2;
}

}  // namespace jdump::analysis
