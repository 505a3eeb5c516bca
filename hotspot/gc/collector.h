#pragma once

#include <string_view>

#include "hotspot/vm/vm.h"

namespace jdump::hotspot {

/// Which collector the VM ran, and what it was doing.
struct Collector {
  enum class Kind { Serial, Parallel, Cms, G1, Shenandoah, Z, GenerationalZ, Epsilon };

  explicit Collector(const Vm& vm);
  std::string_view name() const;

  Kind kind;
  /// The CollectedHeap.
  Address heap;
  /// All Java threads are stopped for a collection.
  bool isPausing;
  /// A compaction may have rewritten references without yet moving their objects.
  bool mayBeCompacting;
};

}  // namespace jdump::hotspot
