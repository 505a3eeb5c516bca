#pragma once

#include <map>
#include <tuple>

#include "javalib/jdk/thread_index.h"

namespace jdump::javalib {

/// Says what threads wait for. The oldest known call that the application made says the most, and
/// failing any, the object on which the thread is blocked. None of it throws.
class WaitSubjects {
 public:
  WaitSubjects(const spi::Heap& heap, const ThreadIndex& threads)
      : heap_(heap), threads_(threads) {}

  const WaitSubject* of(JavaThread thread, const JavaStack& stack) const;
  std::optional<std::string> secretOf(JavaThread thread, const JavaStack& stack) const;

 private:
  std::optional<WaitSubject> read(JavaThread thread, const JavaStack& stack,
                                  std::span<const std::size_t> calls,
                                  const std::optional<Blocker>& blocker) const;

  const spi::Heap& heap_;
  const ThreadIndex& threads_;
  /// By the blocking object or else the thread's id, the oldest known method, and whether the
  /// thread is parked.
  mutable std::map<std::tuple<Address, Address, bool>, std::optional<WaitSubject>> subjects_;
};

}  // namespace jdump::javalib
