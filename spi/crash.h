#pragma once

#include <optional>

#include "spi/runtime.h"

namespace jdump::spi {

/// None for a snapshot of a process that was not failing. `runtime` may be null. Does not throw.
std::optional<Crash> findCrash(const Process& process, const Runtime* runtime);

}  // namespace jdump::spi
