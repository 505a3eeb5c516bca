#pragma once

#include <map>
#include <string>
#include <vector>

#include "readers/elf/core_notes.h"
#include "readers/elf/segment_memory.h"

// What the dynamic loader knows of the modules. Neither function throws.
namespace jdump::readers {

/// The path of each library, by the address of its dynamic section. Empty unless `dynamic` is the
/// program's.
std::map<Address, std::string> readLinkMap(const spi::Memory& memory, Address dynamic);

/// For a core that has no list of mapped files: gcore writes it last, where truncation loses it
/// first, and the kernel leaves out one that is too long.
std::vector<FileMapping> recoverMappings(const SegmentMemory& memory);

}  // namespace jdump::readers
