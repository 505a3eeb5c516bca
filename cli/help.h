#pragma once

#include "commands/command.h"

namespace jdump::cli {

std::string helpForAll();
std::string helpFor(const commands::Command& command);

}  // namespace jdump::cli
