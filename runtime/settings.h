#pragma once

#include "spi/objects.h"
#include "spi/process.h"

namespace jdump::runtime {

/// Does not throw: the result's problems say what is missing.
Settings readSettings(const spi::Process& process, const spi::Heap& heap);

}  // namespace jdump::runtime
