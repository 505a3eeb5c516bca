#pragma once

#include <optional>

#include "j9/threads.h"

namespace jdump::j9 {

/// A platform thread or a virtual one. Its constructors do not throw: what cannot be read becomes
/// one of its problems.
class Thread final : public backend::Thread {
 public:
  struct Platform {
    Address thread = 0;
  };
  struct Virtual {
    Address object = 0;
    Thread* carrier = nullptr;
  };

  Thread(const Threads& threads, Platform platform);
  Thread(const Threads& threads, Virtual made);

  const backend::ThreadFacts& facts() const override { return facts_; }
  JavaStack stack(StackDetail detail) const override;
  std::optional<Pinning> pinning() const override;
  Result<std::optional<Blocker>> blocker() const override;
  std::vector<Dependency> dependencies() const override;
  std::optional<PoolWait> poolWait() const override {
    return threads_.poolWaits.waitOf(JavaThread(*this));
  }
  const ThreadPool* pool() const override { return threads_.pools.of(JavaThread(*this)); }
  std::optional<SocketWait> socketWait() const override;
  bool isBlockedInSignalHandler() const override;

  void renumber(std::int64_t id) { facts_.id = id; }

 private:
  void readObject(Address address);
  void readState(ThreadState base, const javalib::ThreadObject& object);
  std::optional<Blocker> readBlocker(ThreadState state) const;
  std::optional<Dependency> classInitializationWait() const;
  /// None for a virtual thread that has yet to run.
  std::optional<StackState> savedStack() const;
  const ImageThread* nativeThread() const;
  /// Its stack is the one that a J9VMThread has in use.
  bool isExecuting() const;
  /// The native method in which a carrier gave up its stack, which JVMTI leaves out.
  bool isHandOver(const Frame& top) const;

  const Threads& threads_;
  backend::ThreadFacts facts_;
  /// The J9VMThread that runs this thread's code; 0 if none does.
  Address executor_ = 0;
};

}  // namespace jdump::j9
