#pragma once

#include <unordered_map>

#include "j9/javacore/thread_entries.h"

namespace jdump::j9::javacore {

/// A javacore's threads, linked to their carriers and to the threads for which they wait.
class Runtime final : public runtime::RecordedRuntime {
 public:
  /// Gives the dump its native threads and its problems, and its crash or trigger a thread.
  Runtime(const Text& text, backend::Dump& dump);

  Health health() const override { return health_; }
  Result<MemoryUse> memoryUse() const override { return memory_; }

 private:
  void linkWait(const std::optional<Wait>& wait, runtime::RecordedThread& thread) const;
  std::optional<Dependency> dependencyOf(JavaThread thread, const Wait& wait,
                                         const Blocker& blocker) const;
  std::optional<JavaThread> withObject(Address object) const;

  Stacks stacks_;
  Health health_;
  MemoryUse memory_;
  /// If this is true, an owner that is not listed has ended.
  bool listsAllThreads_ = false;
  std::unordered_map<Address, JavaThread> byObject_;
};

}  // namespace jdump::j9::javacore
