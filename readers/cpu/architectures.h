#pragma once

#include <cstdint>

#include "spi/architecture.h"

namespace jdump::readers {

/// Null for a processor whose cores cannot be read.
const spi::Architecture* findArchitecture(std::uint16_t elfMachine);

/// That of the machine on which this program runs; null if its processes cannot be read.
const spi::Architecture* ownArchitecture();

/// Each of these is in its processor's folder.
const spi::Architecture& aarch64Architecture();
const spi::Architecture& x8664Architecture();

}  // namespace jdump::readers
