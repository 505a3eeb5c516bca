#pragma once

#include "spi/process.h"

namespace jdump::runtime {

/// Fills in the instruction and the place of a fault. `code` begins at its pc, and may be empty. So
/// may `mappings`, which are otherwise all that the process had.
void examineFault(std::string_view architecture, std::span<const std::byte> code,
                  std::span<const spi::Mapping> mappings, Crash& crash);

/// Null if the address is in none.
const spi::Mapping* mappingAt(std::span<const spi::Mapping> mappings, Address address);

}  // namespace jdump::runtime
