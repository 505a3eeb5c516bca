#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "javalib/jdk/concurrent/lock_queue.h"
#include "javalib/jdk/thread_index.h"

namespace jdump::javalib {

/// For whom a thread waits, by what the class library means with its blocker.
class Waits {
 public:
  Waits(const spi::Heap& heap, const ThreadIndex& threads) : heap_(heap), threads_(threads) {}

  /// The blocker of a parked thread, if it named one.
  std::optional<Blocker> parkBlocker(const ThreadObject& thread) const;
  /// Does not throw: what cannot be read gives none.
  std::vector<Dependency> dependenciesOf(JavaThread thread) const;

 private:
  std::vector<Dependency> whenParked(JavaThread thread, const Blocker& blocker, bool timed) const;
  std::vector<Dependency> onLock(JavaThread thread, const spi::Object& lock, bool timed) const;
  const std::optional<LockQueue>& queueOf(const spi::Object& lock) const;
  std::optional<JavaThread> joinedBy(JavaThread thread, const Blocker& blocker) const;
  std::optional<JavaThread> virtualThreadEndingAt(Address blocker) const;

  const spi::Heap& heap_;
  const ThreadIndex& threads_;
  mutable std::unordered_map<Address, std::optional<LockQueue>> queues_;
  mutable std::optional<std::unordered_map<Address, JavaThread>> terminations_;
};

}  // namespace jdump::javalib
