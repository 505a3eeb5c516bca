#include "runtime/core_reader.h"

#include <algorithm>

#include "javalib/jdk/inspection.h"
#include "runtime/heap/core_heap.h"
#include "runtime/heap/direct_memory.h"
#include "runtime/heap/heap_trace.h"
#include "runtime/heap/held_locks.h"
#include "runtime/heap/histogram.h"
#include "runtime/heap/memory_record.h"
#include "runtime/heap/memory_use.h"
#include "runtime/heap/thread_surroundings.h"
#include "runtime/heap/wait_outlooks.h"
#include "runtime/native/crash_finder.h"
#include "runtime/settings.h"
#include "runtime/threads/thread_registry.h"

namespace jdump::runtime {
namespace {

/// The model's runtime for any VM. Here each Failure of the VM's reader becomes a Result.
class CoreRuntime final : public backend::Runtime {
 public:
  CoreRuntime(const spi::Process& process, std::unique_ptr<spi::Jvm> jvm,
              const OsThreads& osThreads, TraceOptions tracing)
      : process_(process),
        jvm_(std::move(jvm)),
        threads_(jvm_->heap(), jvm_->threads(), osThreads),
        source_{process, *jvm_, threads_, std::move(tracing)} {}

  spi::Jvm& jvm() const { return *jvm_; }

  const RuntimeDescription& description() const override { return description_; }
  std::span<const JavaThread> threads() const override { return threads_.index().all(); }

  Health health() const override {
    Health health = jvm_->health();
    addDirectMemory(source_, health);
    return health;
  }

  Settings settings() const override { return readSettings(process_, jvm_->heap()); }

  std::vector<Problem> problems() const override {
    std::vector<Problem> all = threads_.problems();
    if (jvm_->heap().mayBeCompacting()) {
      all.push_back(
          {ProblemKind::Unavailable,
           "the core was taken in a collection that may have been compacting the heap, so locks "
           "have no classes and some threads may have no names",
           "take another core, if the process still runs"});
    }
    return all;
  }

  Result<std::vector<OwnedSynchronizer>> ownedSynchronizers() const override {
    return spi::attempt([&] { return findHeldLocks(source_); });
  }

  Result<std::optional<Safepoint>> safepoint() const override {
    const auto found = spi::attempt([&] { return jvm_->safepoint(); });
    if (!found) return found.problem();
    if (!*found) return {std::nullopt};
    Safepoint safepoint{(*found)->reached, (*found)->operation, {}};
    for (const spi::ThreadReference thread : (*found)->notStopped) {
      safepoint.notStopped.push_back(threads_.find(thread).value());
    }
    return {safepoint};
  }

  Result<Histogram> histogram() const override {
    return spi::attempt([&] {
      process_.requireWhole("the heap");
      return countObjects(source_);
    });
  }

  Result<JavaHeap> heap() const override {
    return spi::attempt([&] { return JavaHeap(heap_ ? *heap_ : heap_.emplace(source_)); });
  }

  Result<MemoryUse> memoryUse() const override {
    return spi::attempt([&] {
      return decodeMemoryUse(process_.search("who holds the memory", [&] {
        return encodeMemoryUse(measureMemory(searcher().source_));
      }));
    });
  }

  Result<std::vector<WaitOutlook>> waitOutlooks() const override {
    return spi::attempt([&] {
      return decodeOutlooks(threads_, process_.search("who could end a wait", [&] {
        return traceWaits(searcher().source_);
      }));
    });
  }

  Result<std::vector<std::vector<Referrer>>> referrersOf(
      std::span<const JavaObject> objects, std::span<const JavaObject> barriers) const override {
    std::string name = "the threads that refer to";
    for (const auto& [list, separator] : {std::pair(objects, " "), std::pair(barriers, " but ")}) {
      for (const JavaObject& object : list) {
        name += fmt::format("{}{:#x}", separator, object.address());
      }
    }
    return spi::attempt([&] {
      return decodeReferrers(threads_, objects.size(), process_.search(name, [&] {
        auto& made = searcher().surroundings_;
        try {
          return (made ? *made : made.emplace(searcher().source_)).referrersOf(objects, barriers);
        } catch (const std::bad_alloc&) {
          throw spi::Failure(outOfMemory());
        }
      }));
    });
  }

  Result<ObjectContents> inspect(Address object, std::size_t mostElements) const override {
    return spi::attempt([&] {
      const spi::Heap& heap = jvm_->heap();
      if (heap.mayBeCompacting()) throw spi::Failure(spi::objectsMayBeMoving());
      if (!heap.hasObjectAt(object)) spi::corrupt("there is no object at {:#x}", object);
      return javalib::inspect(heap, object, mostElements);
    });
  }

 private:
  /// The reading of the core in which to go through the heap.
  const CoreRuntime& searcher() const {
    const backend::Runtime* twin = source_.options.twin;
    return twin != nullptr ? dynamic_cast<const CoreRuntime&>(*twin) : *this;
  }

  const spi::Process& process_;
  std::unique_ptr<spi::Jvm> jvm_;
  ThreadRegistry threads_;
  HeapSource source_;
  mutable std::optional<CoreHeap> heap_;
  mutable std::optional<ThreadSurroundings> surroundings_;
  RuntimeDescription description_ = jvm_->describe();
};

std::unique_ptr<spi::Jvm> readJvm(spi::Process& process,
                                  std::span<const spi::JvmReader* const> readers) {
  for (const spi::JvmReader* reader : readers) {
    if (auto jvm = reader->read(process)) return jvm;
  }
  spi::unavailable("the core shows no HotSpot or OpenJ9 VM");
}

std::unique_ptr<spi::FatalErrors> readFatalErrors(const spi::Process& process,
                                                  std::span<const spi::JvmReader* const> readers) {
  std::unique_ptr<spi::FatalErrors> found;
  for (const spi::JvmReader* reader : readers) {
    if (!found) spi::probe([&] { found = reader->readFatalErrors(process); });
  }
  return found;
}

/// A child has a copy of its parent's memory, and only the thread that called fork(), under a new
/// id. A child that the VM made to have itself dumped stands for its parent.
bool isForkedChild(const spi::Process& process, std::span<const JavaThread> threads) {
  const auto hasId = [](JavaThread thread) { return thread.osThreadId().has_value(); };
  const auto isInCore = [](JavaThread thread) { return thread.imageThread().ok(); };
  return process.facts().threads.size() == 1 && !process.facts().isTruncated &&
         !process.wasForked() && std::ranges::any_of(threads, hasId) &&
         std::ranges::none_of(threads, isInCore);
}

}  // namespace

void readProcess(spi::Process& process, std::span<const spi::JvmReader* const> readers,
                 const TraceOptions& tracing, backend::Dump& dump) {
  auto osThreads = std::make_unique<OsThreads>(process, [readers](const NativeFrame& frame) {
    return std::ranges::any_of(
        readers, [&](const spi::JvmReader* reader) { return reader->reportsError(frame); });
  });
  spi::Jvm* jvm = nullptr;
  spi::noteFailure(dump.problems, [&] {
    auto runtime =
        std::make_unique<CoreRuntime>(process, readJvm(process, readers), *osThreads, tracing);
    if (isForkedChild(process, runtime->threads()))
      spi::unavailable(
          "the core is of a child process that a JVM had forked, so the Java threads in its "
          "memory are its parent's, and are left out");
    std::ranges::move(runtime->problems(), std::back_inserter(dump.problems));
    jvm = &runtime->jvm();
    dump.runtime = std::move(runtime);
  });

  osThreads->match(jvm != nullptr ? dump.runtime->threads() : std::span<const JavaThread>(),
                   [&](const ImageThread& thread) {
                     return jvm != nullptr ? jvm->threads().nameOfInternalThread(thread)
                                           : std::nullopt;
                   });
  dump.nativeThreads.assign(osThreads->nativeThreads().begin(), osThreads->nativeThreads().end());
  const auto withoutJvm = jvm == nullptr ? readFatalErrors(process, readers) : nullptr;
  dump.crash = findCrash(process, *osThreads, jvm != nullptr ? jvm : withoutJvm.get());
  if (jvm != nullptr && !dump.crash) dump.trigger = jvm->trigger();
  if (dump.trigger) dump.trigger->thread = osThreads->running(process.facts().threads.front().id);
  dump.nativeThreadOwner = std::move(osThreads);
}

}  // namespace jdump::runtime
