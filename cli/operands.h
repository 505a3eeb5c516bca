#pragma once

#include "cli/arguments.h"
#include "cli/options.h"

namespace jdump::cli {

/// None unless all of the text is the number.
std::optional<std::uint64_t> numberIn(std::string_view text, int base);
std::int32_t processIdIn(const std::string& given);
/// Reads the command, and the dumps, pid, class or address that follow it.
void readOperands(Strings operands, Options& options);

}  // namespace jdump::cli
