#pragma once

#include <deque>
#include <utility>

#include "javalib/jdk/sockets.h"
#include "model/backend.h"

// The model for a dump that is text: it has what the VM wrote, and no memory.
namespace jdump::runtime {

inline Problem notRecorded(std::string message, std::string hint = "") {
  return {ProblemKind::Unavailable, std::move(message), std::move(hint)};
}

class RecordedImage final : public backend::Image {
 public:
  explicit RecordedImage(backend::ImageFacts facts) : facts_(std::move(facts)) {}

  const backend::ImageFacts& facts() const override { return facts_; }
  Result<std::vector<std::byte>> read(Address /*address*/, std::size_t /*size*/) const override {
    return notRecorded("a log holds no memory");
  }

 private:
  backend::ImageFacts facts_;
};

struct ThreadRecord {
  backend::ThreadFacts facts;
  JavaStack stack = {};
  Result<std::optional<Blocker>> blocker =
      notRecorded("the log does not say what the thread waits for");
  std::vector<Dependency> dependencies = {};
};

class RecordedThread final : public backend::Thread {
 public:
  explicit RecordedThread(ThreadRecord given) : record(std::move(given)) {}

  const backend::ThreadFacts& facts() const override { return record.facts; }
  Result<std::optional<Blocker>> blocker() const override { return record.blocker; }
  std::vector<Dependency> dependencies() const override { return record.dependencies; }

  std::optional<SocketWait> socketWait() const override {
    return javalib::socketWaitOf(nullptr, JavaThread(*this));
  }

  JavaStack stack(StackDetail detail) const override {
    JavaStack stack = record.stack;
    if (!detail.nativeFrames) stack.nativeFrames.clear();
    return stack;
  }

  ThreadRecord record;
};

/// A reader derives from it, to own the classes and methods that its threads name.
class RecordedRuntime : public backend::Runtime {
 public:
  explicit RecordedRuntime(RuntimeDescription description) : description_(std::move(description)) {}

  const RuntimeDescription& description() const override { return description_; }
  std::span<const JavaThread> threads() const override { return threads_; }
  Result<std::vector<OwnedSynchronizer>> ownedSynchronizers() const override {
    return notRecorded("a log has no heap");
  }
  Result<std::optional<Safepoint>> safepoint() const override {
    return notRecorded("it is not read from a log");
  }
  Health health() const override { return {}; }
  Result<Histogram> histogram() const override { return notRecorded("a log has no heap"); }
  Result<JavaHeap> heap() const override { return notRecorded("a log has no heap"); }
  Result<MemoryUse> memoryUse() const override { return notRecorded("a log has no heap"); }
  Result<ObjectContents> inspect(Address /*object*/, std::size_t /*mostElements*/) const override {
    return notRecorded("a log has no heap");
  }
  std::vector<Problem> problems() const override { return problems_; }

 protected:
  /// For anything that may hide a finding.
  void noteMissingThreads(const Problem& problem, backend::Dump& dump) {
    problems_.push_back(problem);
    dump.problems.push_back(problem);
  }

  /// For the entries of the text that stand for a thread, and were not understood.
  void notePassedOver(std::size_t entries, backend::Dump& dump) {
    if (entries == 0) return;
    const std::string threads =
        entries == 1 ? "1 thread was" : std::to_string(entries) + " threads were";
    noteMissingThreads(notRecorded(threads + " passed over, for a layout that is not known"), dump);
  }

  /// A native thread is listed in `dump`, and a Java thread in this runtime.
  RecordedThread& add(ThreadRecord record, backend::Dump& dump) {
    RecordedThread& thread = owned_.emplace_back(std::move(record));
    (thread.facts().isNative ? dump.nativeThreads : threads_).emplace_back(thread);
    return thread;
  }

 private:
  RuntimeDescription description_;
  std::deque<RecordedThread> owned_;
  std::vector<JavaThread> threads_;
  std::vector<Problem> problems_;
};

}  // namespace jdump::runtime
