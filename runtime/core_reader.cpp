#include "runtime/core_reader.h"

#include <algorithm>

#include "heap/histogram.h"
#include "javalib/jdk/inspection.h"
#include "javalib/readable_heap.h"
#include "runtime/crash/core_evidence.h"
#include "runtime/heap/core_heap.h"
#include "runtime/native/crash_finder.h"
#include "runtime/native/process_size.h"
#include "runtime/settings.h"
#include "runtime/text/method_pool.h"
#include "runtime/threads/thread_registry.h"

namespace jdump::runtime {
namespace {

/// The model's runtime for any VM. Here each Failure of the VM's reader becomes a Result.
class CoreRuntime final : public backend::Runtime {
 public:
  CoreRuntime(const spi::Process& process, std::unique_ptr<spi::Jvm> jvm,
              const OsThreads& osThreads, const heap::TraceOptions& tracing,
              HeapAnswers* unrecorded)
      : process_(process),
        jvm_(std::move(jvm)),
        threads_(*this, jvm_->heap(), jvm_->threads(), osThreads),
        ownAnswers_(process, *jvm_, threads_.index(), tracing),
        answers_(unrecorded != nullptr ? *unrecorded : ownAnswers_) {}

  spi::Jvm& jvm() const { return *jvm_; }
  const javalib::ThreadIndex& threadIndex() const { return threads_.index(); }
  HeapAnswers& answers() const { return answers_; }

  std::optional<Crash> recordedCrash() const {
    auto recorded = jvm_->recordedCrash();
    if (recorded) recorded->crash.thread = threads_.find(recorded->thread);
    return recorded ? std::optional(recorded->crash) : std::nullopt;
  }

  const RuntimeDescription& description() const override { return description_; }
  std::span<const JavaThread> threads() const override { return threads_.index().all(); }

  Health health() const override {
    Health health = jvm_->health();
    answers_.addDirectMemory(health, process_.gapLog());
    addProcessSize(process_, *jvm_, health);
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
    return spi::attempt([&] {
      std::vector<OwnedSynchronizer> held;
      for (const Address lock : answers_.heldLocks()) {
        if (const auto owner = liveOwnerOf(jvm_->heap(), threads_.index(), lock))
          held.push_back({jvm_->heap().describe(lock), *owner});
      }
      return held;
    });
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
    if (!histogram_) histogram_ = spi::attempt([&] { return countObjects(ownAnswers_.index()); });
    return *histogram_;
  }

  Result<JavaHeap> heap() const override {
    return spi::attempt(
        [&] { return JavaHeap(heap_ ? *heap_ : heap_.emplace(ownAnswers_.index(), *jvm_)); });
  }

  Result<MemoryUse> memoryUse() const override {
    if (!memoryUse_) memoryUse_ = spi::attempt([&] { return answers_.memoryUse(); });
    return *memoryUse_;
  }

  Result<std::vector<WaitOutlook>> waitOutlooks() const override {
    // A thread that is not listed could signal anything.
    if (!threads_.problems().empty()) return threads_.problems().front();
    return spi::attempt([&] {
      std::vector<WaitOutlook> outlooks;
      for (const StoredOutlook& each : answers_.waitOutlooks()) {
        outlooks.push_back({threadWith(each.thread), each.isAbandoned, each.heldBy});
      }
      return outlooks;
    });
  }

  Result<std::vector<std::vector<Referrer>>> referrersOf(
      std::span<const JavaObject> objects, std::span<const JavaObject> barriers) const override {
    return spi::attempt([&] {
      std::vector<std::vector<Referrer>> all;
      for (const std::vector<StoredReferrer>& stored : answers_.referrersOf(objects, barriers)) {
        std::vector<Referrer>& referrers = all.emplace_back();
        for (const StoredReferrer& each : stored) {
          referrers.push_back({threadWith(each.thread), each.steps});
        }
      }
      return all;
    });
  }

  Result<std::vector<FailureSign>> failuresNear(JavaThread waiter) const override {
    return spi::attempt([&] {
      std::vector<FailureSign> signs;
      for (const javalib::FoundSign& each : answers_.failuresNear(waiter.id())) {
        signs.push_back({each.kind, jvm_->heap().describe(each.object), each.heldIn, each.name,
                         each.exception ? std::optional(describe(*each.exception)) : std::nullopt,
                         each.isBesideWait});
      }
      return signs;
    });
  }

  Result<std::vector<ExceptionGroup>> exceptionsInHeap() const override {
    return spi::attempt([&] {
      std::vector<ExceptionGroup> groups;
      for (const javalib::FoundExceptionGroup& each : answers_.exceptionsInHeap()) {
        groups.push_back({describe(each.example), each.count, each.isInFuture, each.isError});
      }
      return groups;
    });
  }

  Result<std::vector<PendingStage>> stagesAwaitedBy(JavaThread waiter) const override {
    return spi::attempt([&] { return answers_.stagesAwaitedBy(waiter); });
  }

  Result<std::vector<OpenTransaction>> openTransactions() const override {
    return spi::attempt([&] {
      std::vector<OpenTransaction> open;
      for (const auto& [connection, peer, localPort] : answers_.openTransactions()) {
        open.push_back({jvm_->heap().describe(connection), peer, localPort});
      }
      return open;
    });
  }

  Result<bool> hasTasks() const override {
    return spi::attempt([&] { return answers_.hasCoroutines(); });
  }

  Result<const Tasks*> tasks() const override {
    if (!tasks_) tasks_ = spi::attempt([&] { return describe(answers_.coroutines()); });
    return *tasks_ ? Result<const Tasks*>(&**tasks_) : tasks_->problem();
  }

  Result<ObjectContents> inspect(Address address, std::size_t mostElements) const override {
    return spi::attempt([&] {
      const spi::Object object = javalib::checkedObjectAt(jvm_->heap(), address);
      ObjectContents contents = javalib::inspect(object, mostElements);
      if (object.as("java.lang.Throwable"))
        process_.gapLog().readDetail("the stack of an exception", [&] {
          contents.stackTrace = locationsOf(jvm_->threads().backtraceOf(object));
        });
      return contents;
    });
  }

 private:
  /// As Throwable.getStackTrace() has them.
  std::vector<JavaLocation> locationsOf(std::span<const spi::CodePlace> places) const {
    std::vector<JavaLocation> shown;
    for (const spi::CodePlace& place : places) {
      const JavaLocation location = jvm_->threads().locationOf(place);
      if (!location.method.isHidden()) shown.push_back(location);
    }
    return shown;
  }

  ThrownException describe(const javalib::FoundException& found) const {
    return {jvm_->heap().describe(found.object), locationsOf(found.stack)};
  }

  Tasks describe(javalib::kotlin::Coroutines found) const {
    Tasks tasks{std::move(found.tasks), {}, std::move(found.dispatchers)};
    for (const std::vector<javalib::kotlin::NamedFrame>& frames : found.stacks) {
      std::vector<JavaLocation>& stack = tasks.stacks.emplace_back();
      for (const auto& [className, name, file, line] : frames) {
        const JavaMethod method =
            suspendFunctions_.intern({.declaringClass = &suspendFunctions_.classNamed(className),
                                      .name = name,
                                      .descriptor = "",
                                      .sourceFile = file});
        stack.push_back({method, std::nullopt, line});
      }
    }
    return tasks;
  }

  JavaThread threadWith(std::int64_t id) const {
    const auto thread = threads_.index().find(id);
    if (!thread)
      spi::corrupt("an answer about the heap names thread {}, which cannot be found", id);
    return *thread;
  }

  const spi::Process& process_;
  std::unique_ptr<spi::Jvm> jvm_;
  ThreadRegistry threads_;
  mutable HeapAnswers ownAnswers_;
  HeapAnswers& answers_;
  mutable std::optional<CoreHeap> heap_;
  mutable std::optional<Result<Histogram>> histogram_;
  mutable std::optional<Result<MemoryUse>> memoryUse_;
  mutable MethodPool suspendFunctions_;
  mutable std::optional<Result<Tasks>> tasks_;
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

HeapAnswers* readProcess(spi::Process& process, std::span<const spi::JvmReader* const> readers,
                         const heap::TraceOptions& tracing, HeapAnswers* unrecorded,
                         backend::Dump& dump) {
  auto osThreads = std::make_unique<OsThreads>(process, [readers](const NativeFrame& frame) {
    return std::ranges::any_of(
        readers, [&](const spi::JvmReader* reader) { return reader->reportsError(frame); });
  });
  spi::Jvm* jvm = nullptr;
  const javalib::ThreadIndex* threads = nullptr;
  HeapAnswers* answers = nullptr;
  spi::noteFailure(dump.problems, [&] {
    auto runtime = std::make_unique<CoreRuntime>(process, readJvm(process, readers), *osThreads,
                                                 tracing, unrecorded);
    if (isForkedChild(process, runtime->threads()))
      spi::unavailable(
          "the core is of a child process that a JVM had forked, so the Java threads in its "
          "memory are its parent's, and are left out");
    std::ranges::move(runtime->problems(), std::back_inserter(dump.problems));
    jvm = &runtime->jvm();
    threads = &runtime->threadIndex();
    answers = &runtime->answers();
    dump.crash = runtime->recordedCrash();
    dump.runtime = std::move(runtime);
  });

  osThreads->match(jvm != nullptr ? dump.runtime->threads() : std::span<const JavaThread>(),
                   [&](const ImageThread& thread) {
                     return jvm != nullptr ? jvm->threads().nameOfInternalThread(thread)
                                           : std::nullopt;
                   });
  dump.nativeThreads.assign(osThreads->nativeThreads().begin(), osThreads->nativeThreads().end());
  const auto withoutJvm = jvm == nullptr ? readFatalErrors(process, readers) : nullptr;
  if (!dump.crash)
    dump.crash = findCrash(process, *osThreads, jvm != nullptr ? jvm : withoutJvm.get());
  if (dump.crash) addEvidence(process, jvm, threads, *dump.crash);
  if (jvm != nullptr && !dump.crash) dump.trigger = jvm->trigger();
  if (dump.trigger) dump.trigger->thread = osThreads->running(process.facts().threads.front().id);
  dump.nativeThreadOwner = std::move(osThreads);
  return answers;
}

}  // namespace jdump::runtime
