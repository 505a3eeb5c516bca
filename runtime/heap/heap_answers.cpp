#include "runtime/heap/heap_answers.h"

#include <algorithm>

#include "heap/coroutine_search.h"
#include "heap/heap_walk.h"
#include "heap/wait_reachability.h"
#include "javalib/jdk/concurrent/future_stages.h"
#include "javalib/jdk/concurrent/futures.h"
#include "javalib/jdk/concurrent/locks.h"
#include "javalib/jdk/direct_blocks.h"
#include "runtime/heap/memory_use.h"

namespace jdump::runtime {
namespace {

constexpr std::string_view kHeapAnalysis = "an analysis of the heap";

/// The bytes in use, their limit and, if they are over half of it, the size of the largest buffer.
std::vector<std::uint64_t> countDirectMemory(const spi::Jvm& jvm, spi::Gaps& gaps) {
  jvm.heapLayout().requireTraceable();
  const auto memory = javalib::directMemoryOf(jvm.heap());
  if (!memory) return {};
  std::uint64_t largest = 0;
  if (memory->use.usedBytes > memory->use.maxBytes / 2) {
    gaps.readDetail("the sizes of the direct buffers", [&] {
      for (const spi::AddressRange& block : javalib::directBlocksOf(jvm.heap())) {
        largest = std::max(largest, block.size());
      }
    });
  }
  return {memory->use.usedBytes, memory->use.maxBytes, largest};
}

}  // namespace

HeapAnswers::HeapAnswers(const spi::Process& process, spi::Jvm& jvm,
                         const javalib::ThreadIndex& threads, heap::TraceOptions options)
    : process_(process), jvm_(jvm), threads_(threads), options_(std::move(options)) {
  if (process.isSlim()) upgradeFromFormat1(process.sections(), jvm.heap());
}

heap::HeapIndex& HeapAnswers::index() {
  if (index_) return *index_;
  process_.requireWhole("the heap");
  const auto use = jvm_.health().heap;
  return index_.emplace(heap::HeapSource{
      jvm_.heap(), jvm_.heapLayout(), threads_, process_.dumpedRanges(),
      use && use->isCurrent ? std::optional(use->usedBytes) : std::nullopt, options_});
}

MemoryUse HeapAnswers::memoryUse() {
  return memoryUseIn(process_.section(kMemoryUseKey, kHeapAnalysis, [&] {
    return sectionOf(measureMemory(process_, jvm_, index()));
  }));
}

std::vector<StoredOutlook> HeapAnswers::waitOutlooks() {
  return outlooksIn(process_.section(kOutlooksKey, kHeapAnalysis, [&] {
    std::vector<StoredOutlook> outlooks;
    const auto found = heap::attemptTrace([&] { return findWaitReachability(index().graph()); });
    for (const WaitOutlook& each : spi::orThrow(found)) {
      outlooks.push_back({each.thread.id(), each.isAbandoned, each.heldBy});
    }
    return sectionOf(outlooks);
  }));
}

// The barriers are not in the key, so that a later release, which may choose others, still finds
// the answer in a slim core.
std::vector<std::vector<StoredReferrer>> HeapAnswers::referrersOf(
    std::span<const JavaObject> objects, std::span<const JavaObject> barriers) {
  const auto traced =
      heap::attemptTrace([&] { return index().referrers().referrersOf(objects, barriers); });
  std::vector<std::vector<StoredReferrer>> all;
  for (std::size_t i = 0; i < objects.size(); ++i) {
    const std::string key = referrersKeyOf(objects[i].address());
    if (!process_.isSlim()) process_.sections().erase(key);
    all.push_back(referrersIn(process_.section(key, kHeapAnalysis, [&] {
      std::vector<StoredReferrer> referrers;
      for (const Referrer& each : spi::orThrow(traced)[i]) {
        referrers.push_back({each.thread.id(), each.steps});
      }
      return sectionOf(referrers);
    })));
  }
  return all;
}

std::vector<javalib::FoundSign> HeapAnswers::failuresNear(std::int64_t waiter) {
  return signsIn(process_.section(signsKeyOf(waiter), kHeapAnalysis, [&] {
    index().source().layout.requireTraceable();
    return sectionOf(javalib::findFailureSigns(jvm_.heap(), jvm_.threads(), threads_,
                                               threads_.find(waiter).value()));
  }));
}

std::vector<javalib::FoundExceptionGroup> HeapAnswers::exceptionsInHeap() {
  return exceptionsIn(process_.section(kExceptionsKey, kHeapAnalysis, [&] {
    const std::vector<Address> objects =
        walkHeap(index().source(), javalib::isThrowableOrFuture).picked;
    return sectionOf(javalib::groupExceptions(jvm_.heap(), jvm_.threads(), objects));
  }));
}

std::vector<PendingStage> HeapAnswers::stagesAwaitedBy(JavaThread waiter) {
  const auto blocker = waiter.blockingObject().valueOr(std::nullopt);
  if (!blocker || !javalib::isSignaller({jvm_.heap(), blocker->address()})) return {};
  return stagesIn(process_.section(stagesKeyOf(waiter.id()), kHeapAnalysis, [&] {
    const std::vector<Address> objects =
        walkHeap(index().source(), javalib::isCompletableFutureOrStage).picked;
    return sectionOf(javalib::stagesBefore(jvm_.heap(), blocker->address(), objects));
  }));
}

std::vector<javalib::FoundTransaction> HeapAnswers::openTransactions() {
  return transactionsIn(process_.section(kTransactionsKey, kHeapAnalysis, [&] {
    const std::vector<Address> objects =
        walkHeap(index().source(), javalib::isKnownConnection).picked;
    return sectionOf(javalib::findOpenTransactions(jvm_.heap(), objects));
  }));
}

bool HeapAnswers::hasCoroutines() {
  return !process_
              .search(spi::kCoroutineSearch,
                      [&] {
                        return std::vector<Address>(
                            jvm_.heap().hasClass(javalib::kotlin::kCoroutineClass) ? 1 : 0, 1);
                      })
              .empty();
}

javalib::kotlin::Coroutines HeapAnswers::coroutines() {
  return coroutinesIn(process_.section(kCoroutinesKey, kHeapAnalysis, [&] {
    return sectionOf(
        spi::orThrow(heap::attemptTrace([&] { return findCoroutines(index(), jvm_.threads()); })));
  }));
}

// The walk comes before the trace because, like jstack, it also finds the locks that nothing refers
// to.
std::vector<Address> HeapAnswers::allLocks() {
  if (auto listed = jvm_.listedLocks()) return std::move(*listed);
  auto walked = jvm_.heapLayout().whyWalkMayRepeat() ? std::nullopt : spi::probe([&] {
    return walkHeap(index().source(), javalib::isOwnableLock);
  });
  if (walked && !walked->failure) return std::move(walked->picked);
  heap::TraceProgress progress = index().startProgress(1);
  const heap::MarkResult& reached = index().trace(progress).marked();
  if (const auto& missing = reached.unreadable.missing.first) throw spi::Failure(missing->second);
  for (const Problem& lostRoots : index().graph().problems()) {
    process_.gapLog().readDetail("some roots of the search for held locks",
                                 [&] { throw spi::Failure(lostRoots); });
  }
  return reached.locks;
}

std::vector<Address> HeapAnswers::heldLocks() {
  std::vector<Address> locks = process_.search("held locks", [&] {
    std::vector<Address> all = allLocks();
    std::erase_if(all, [&](Address lock) { return !liveOwnerOf(jvm_.heap(), threads_, lock); });
    return all;
  });
  std::ranges::sort(locks);
  return locks;
}

// The JDK throws these errors itself, so no VM counts them. Each lies in the heap until a
// collection.
std::vector<Address> HeapAnswers::findDirectMemoryErrors() {
  std::vector<Address> errors = walkHeap(index().source(), javalib::isOutOfMemoryError).picked;
  std::erase_if(errors, [&](Address error) {
    // What garbage refers to may be gone.
    return spi::probe([&] { return javalib::isForDirectMemory({jvm_.heap(), error}); }) != true;
  });
  return errors;
}

void HeapAnswers::addDirectMemory(Health& health, spi::Gaps& gaps) {
  const auto counts = gaps.readOptionalEvidence("the use of direct memory", [&] {
    return process_.search(spi::kDirectMemorySearch, [&] { return countDirectMemory(jvm_, gaps); });
  });
  if (!counts || counts->size() < 2) return;
  const HeapUse& use = health.directMemory.emplace(HeapUse{counts->at(0), counts->at(1)});
  // Earlier releases' slim cores have only two numbers.
  health.isDirectMemoryTight = counts->size() > 2 && use.usedBytes + counts->at(2) > use.maxBytes;
  if (!health.isDirectMemoryTight) return;
  gaps.readOptionalEvidence("the OutOfMemoryErrors for direct memory", [&] {
    health.directErrors =
        process_.search("the errors for direct memory", [&] { return findDirectMemoryErrors(); })
            .size();
  });
}

std::optional<JavaThread> liveOwnerOf(const spi::Heap& heap, const javalib::ThreadIndex& threads,
                                      Address lock) {
  return spi::probe([&] {
    const auto owner = javalib::exclusiveOwner({heap, lock});
    const auto found = owner ? threads.find(*owner) : std::nullopt;
    const bool isSame =
        found && found->object() && found->object()->address() == owner->object().address();
    return isSame ? found : std::nullopt;
  });
}

}  // namespace jdump::runtime
