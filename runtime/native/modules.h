#pragma once

#include "spi/process.h"

namespace jdump::runtime {

/// The first module whose file name begins with one of those. Null if there is none.
const spi::Module* findModule(const spi::Process& process,
                              std::initializer_list<std::string_view> prefixes);
/// The parts of the core that hold the module's variables.
std::vector<spi::AddressRange> staticDataOf(const spi::Module& module,
                                            std::span<const spi::Mapping> mappings);

}  // namespace jdump::runtime
