#pragma once

#include <optional>

#include "jdump/result.h"
#include "readers/elf/elf.h"

namespace jdump::readers {

/// Names the format of a file that is often mistaken for a core, from its first bytes.
std::optional<Problem> describeForeignFile(elf::Bytes beginning);
/// Such as "AArch64".
std::string nameOfMachine(std::uint16_t elfMachine);

}  // namespace jdump::readers
