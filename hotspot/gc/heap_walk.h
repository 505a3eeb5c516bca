#pragma once

#include <functional>

#include "hotspot/gc/heap_context.h"
#include "runtime/heap/histogram_builder.h"

namespace jdump::hotspot {

/// The objects that a walk is to show one by one.
struct ObjectSelection {
  std::function<bool(const Klass&)> picks;
  std::function<void(Address object)> visit;
};

/// Counts every object, dead ones too, in the order of their addresses. At anything that is not an
/// object, the rest of that space is skipped. Throws if the collector leaves gaps between objects.
runtime::HistogramBuilder walkHeap(const HeapContext& context,
                                   const ObjectSelection& selection = {});

}  // namespace jdump::hotspot
