#pragma once

#include "spi/process.h"

namespace jdump::runtime {

/// The first module whose file name begins with one of those. Null if there is none.
const spi::Module* findModule(const spi::Process& process,
                              std::initializer_list<std::string_view> prefixes);
/// The parts of the core that hold the module's variables.
std::vector<spi::AddressRange> staticDataOf(const spi::Module& module,
                                            std::span<const spi::Mapping> mappings);

enum class ModuleOwner { Vm, System, Jdk, Program };
/// The VM is its own libraries, and the JDK all others in the folders of that installation.
ModuleOwner ownerOf(const spi::Module& module, const spi::Process& process);

}  // namespace jdump::runtime
