#pragma once

#include <cstdint>

namespace jdump::util {

/// How many more bytes the machine, and this process's container, have to give.
std::uint64_t freeMemory();

}  // namespace jdump::util
