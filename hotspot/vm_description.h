#pragma once

#include "hotspot/collector.h"
#include "hotspot/vm.h"

namespace jdump::hotspot {

/// The main class or jar with which the launcher's command begins.
std::string applicationIn(const std::string& command);
/// The values of properties and of agents' options are often secrets.
std::string withoutValue(std::string option);

/// Does not throw: what cannot be read is left out.
RuntimeDescription describeVm(const Vm& vm, const Collector& collector);

}  // namespace jdump::hotspot
