#pragma once

#include <optional>
#include <vector>

#include "hotspot/threads.h"

namespace jdump::hotspot {

/// A Java thread that has a thread of the operating system to itself.
class PlatformThread final : public backend::Thread {
 public:
  /// Does not throw: what cannot be read becomes one of the thread's problems.
  PlatformThread(const Threads& threads, Address address);

  const backend::ThreadFacts& facts() const override { return facts_; }
  JavaStack stack() const override;
  Result<std::optional<Blocker>> blocker() const override;
  std::vector<Dependency> dependencies() const override;

  void renumber(std::int64_t id) { facts_.id = id; }
  void addReferences(std::vector<Address>& out) const;

 private:
  void readVmFacts();
  void readObjectFacts();
  ThreadState readState(const javalib::ThreadObject& object);
  std::optional<FrameCursor> openStack() const;
  std::optional<Blocker> readBlocker(ThreadState state) const;
  void settleNewestLock(StackFrame& top) const;

  const Threads& threads_;
  Address address_;
  backend::ThreadFacts facts_;
};

}  // namespace jdump::hotspot
