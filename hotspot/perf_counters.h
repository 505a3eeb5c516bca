#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "hotspot/vm.h"

namespace jdump::hotspot {

/// One of the numbers that jstat shows. None if the VM keeps none, or they were not dumped.
std::optional<std::int64_t> perfCounter(const Vm& vm, std::string_view name);

}  // namespace jdump::hotspot
