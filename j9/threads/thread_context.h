#pragma once

#include "j9/frames/frame_cursor.h"
#include "j9/threads/monitors.h"
#include "j9/threads/thread_structs.h"
#include "spi/process.h"

namespace jdump::j9 {

/// All that it takes to read one thread.
struct ThreadContext : backend::NonCopyable {
  ThreadContext(const spi::Process& dumped, const Vm& machine, const ObjectHeap& objects)
      : process(dumped), vm(machine), heap(objects) {}

  const spi::Process& process;
  const Vm& vm;
  const ObjectHeap& heap;
  const FrameContext frames{vm, heap.classes()};
  const ThreadStructs structs{vm};
  const Monitors monitors{vm, heap};
};

}  // namespace jdump::j9
