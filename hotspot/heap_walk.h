#pragma once

#include <functional>

#include "hotspot/threads.h"

namespace jdump::hotspot {

using ObjectVisitor = std::function<void(Address object, const Klass& klass)>;

/// Visits every object, dead ones too, in the order of their addresses. Throws, perhaps part of
/// the way, if the collector leaves gaps between objects or was at work.
void walkHeap(const Threads& threads, const ObjectVisitor& visit);

}  // namespace jdump::hotspot
