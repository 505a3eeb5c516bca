#pragma once

#include "hotspot/gc/collector.h"
#include "jdump/health.h"

namespace jdump::hotspot {

/// Does not throw.
Health readHealth(const Vm& vm, const Collector& collector);

}  // namespace jdump::hotspot
