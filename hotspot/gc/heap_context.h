#pragma once

#include <functional>
#include <vector>

#include "hotspot/objects/object_heap.h"

namespace jdump::hotspot {

/// All that it takes to go through the whole heap.
struct HeapContext {
  const Vm& vm;
  const ObjectHeap& heap;
  /// Each JavaThread, for the unused part of its allocation buffer.
  const std::vector<Address>& javaThreads;
  /// The objects that the threads refer to. Calling it walks every stack.
  std::function<std::vector<Address>()> threadRoots;
};

}  // namespace jdump::hotspot
