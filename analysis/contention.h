#pragma once

#include <optional>
#include <span>
#include <vector>

#include "jdump/java_thread.h"

namespace jdump::analysis {

struct ContendedLock {
  /// As its first waiter sees it.
  Blocker lock;
  std::vector<JavaThread> waiters;
};

/// The locks that threads wait to take, the one with the most waiters first.
std::vector<ContendedLock> findContendedLocks(std::span<const JavaThread> threads);

}  // namespace jdump::analysis
