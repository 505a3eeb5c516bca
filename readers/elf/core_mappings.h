#pragma once

#include "readers/elf/core_notes.h"
#include "spi/process.h"

// Each of these gives its ranges in ascending order.
namespace jdump::readers {

std::vector<spi::Mapping> mappingsOf(const elf::Headers& core, std::span<const FileMapping> files);
/// The addresses whose bytes lie at those offsets of the core's file, which are in ascending order.
std::vector<spi::AddressRange> addressesOf(const elf::Headers& core,
                                           std::span<const spi::AddressRange> offsets);

}  // namespace jdump::readers
