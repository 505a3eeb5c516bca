#pragma once

#include <utility>

#include "hotspot/frames/frame.h"
#include "hotspot/threads/class_initialization.h"
#include "hotspot/threads/monitors.h"
#include "hotspot/threads/thread_structs.h"

namespace jdump::hotspot {

/// All that it takes to read one thread.
struct ThreadContext : backend::NonCopyable {
  ThreadContext(const Vm& machine, const ObjectHeap& objects, Monitors::FrozenLocks findFrozenLocks)
      : vm(machine), heap(objects), monitors(vm, heap, structs, std::move(findFrozenLocks)) {}

  const Vm& vm;
  const ObjectHeap& heap;
  const FrameContext frames{vm, heap};
  const ThreadStructs structs{vm};
  const Monitors monitors;
  const ClassInitializations classInitializations{vm, heap, structs, monitors};
  /// Until this is set, no stack is searched for the frame at which a virtual thread is mounted.
  bool mayHaveVirtualThreads = false;
};

}  // namespace jdump::hotspot
