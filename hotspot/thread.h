#pragma once

#include <optional>
#include <vector>

#include "hotspot/threads.h"

namespace jdump::hotspot {

/// What platform threads and virtual threads have in common. Their constructors do not throw:
/// what cannot be read becomes one of the thread's problems.
class Thread : public backend::Thread {
 public:
  const backend::ThreadFacts& facts() const final { return facts_; }
  JavaStack stack(StackDetail detail) const final;
  Result<std::optional<Blocker>> blocker() const final;
  std::vector<Dependency> dependencies() const final;
  std::optional<PoolWait> poolWait() const final;
  const ThreadPool* pool() const final;
  std::optional<SocketWait> socketWait() const final;
  bool isBlockedInSignalHandler() const final;

  void renumber(std::int64_t id) { facts_.id = id; }
  void pairWith(JavaThread partner) { facts_.partner = partner; }
  void addReferences(std::vector<Address>& out) const;

 protected:
  explicit Thread(const Threads& threads) : threads_(threads) {}

  /// None if the thread was running and the core lacks its registers.
  virtual std::optional<FrameCursor> openStack() const = 0;
  /// The JavaThread that runs this thread's code; 0 if none does.
  virtual Address executor() const = 0;
  /// The monitor that it is entering, or else the one in whose wait() it is; 0 for none.
  virtual Address awaitedMonitor(bool entering) const;

  std::optional<FrameCursor> openStackOf(Address javaThread, FrameCursor::Frozen frozen) const;
  /// The state that a JavaThread's own Thread object records, with the bit for native code.
  ThreadState stateOf(Address javaThread) const;
  std::optional<Dependency> classInitializationWait() const;

  const Threads& threads_;
  backend::ThreadFacts facts_;

 private:
  /// The registers of its executor.
  const ImageThread* nativeThread() const;
  std::optional<Blocker> readBlocker(ThreadState state) const;
  void settleNewestLock(StackFrame& top) const;

  // Every analysis asks for these.
  mutable std::optional<Result<std::optional<Blocker>>> blocker_;
  mutable std::optional<std::vector<Dependency>> dependencies_;
};

}  // namespace jdump::hotspot
