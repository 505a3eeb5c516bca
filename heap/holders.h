#pragma once

#include "heap/heap_index.h"

namespace jdump::heap {

/// Memory outside the heap that would be freed with a Java object.
struct NativeWeight {
  Address object = 0;
  std::uint64_t bytes = 0;
  /// findHolders() sets it, if no collection can free the object.
  bool isLive = false;
};

/// All but the areas. `native` is in the order of its objects. Throws if the heap cannot be traced.
MemoryUse findHolders(HeapIndex& index, TraceProgress& progress,
                      std::span<NativeWeight> native = {});

}  // namespace jdump::heap
