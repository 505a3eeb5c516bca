#pragma once

#include <string_view>

#include "spi/instruction.h"

namespace jdump::j9 {

/// `code` is a ROM method's. Throws if the instruction runs past its end.
spi::Instruction instructionAt(std::string_view code, std::size_t bci);

}  // namespace jdump::j9
