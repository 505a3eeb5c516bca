#pragma once

#include <string>

#include "spi/instruction.h"

namespace jdump::hotspot {

/// `code` is as the VM has rewritten it. Throws if no known instruction lies there.
spi::Instruction instructionAt(const std::string& code, std::size_t bci);

}  // namespace jdump::hotspot
