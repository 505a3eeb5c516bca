#pragma once

#include <functional>

#include "hotspot/threads.h"
#include "spi/census.h"

namespace jdump::hotspot {

/// The objects that a walk is to show one by one.
struct Interest {
  std::function<bool(const Klass&)> picks;
  std::function<void(Address object)> visit;
};

/// Counts every object, dead ones too, in the order of their addresses. What is no object costs the
/// rest of its space. Throws if the collector leaves gaps between objects.
spi::Census walkHeap(const Threads& threads, const Interest& interest = {});

}  // namespace jdump::hotspot
