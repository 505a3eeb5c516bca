#pragma once

#include <span>
#include <string>

#include "jdump/result.h"

namespace jdump::commands {

/// The message as it is shown on standard error, without its newline.
std::string complaint(const std::string& message);
void complain(const std::string& message);
void warnOf(std::span<const Problem> problems);

}  // namespace jdump::commands
