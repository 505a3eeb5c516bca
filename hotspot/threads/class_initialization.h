#pragma once

#include <optional>
#include <vector>

#include "hotspot/objects/object_heap.h"
#include "hotspot/threads/monitors.h"
#include "hotspot/threads/thread_structs.h"

namespace jdump::hotspot {

/// The waits for a class that another thread is initialising, which no thread state shows.
class ClassInitializations {
 public:
  struct InitializingClass {
    Address klass = 0;
    /// A JavaThread.
    Address thread = 0;
  };

  ClassInitializations(const Vm& vm, const ObjectHeap& heap, const ThreadStructs& threads,
                       const Monitors& monitors)
      : vm_(vm), heap_(heap), threads_(threads), monitors_(monitors) {}

  /// For a JavaThread whose state is runnable.
  std::optional<InitializingClass> awaitedBy(Address thread) const;

 private:
  const std::vector<InitializingClass>& all() const;
  bool isLockOf(Address klass, Address object) const;

  const Vm& vm_;
  const ObjectHeap& heap_;
  const ThreadStructs& threads_;
  const Monitors& monitors_;
  mutable std::optional<std::vector<InitializingClass>> all_;
};

}  // namespace jdump::hotspot
