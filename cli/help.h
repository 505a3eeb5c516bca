#pragma once

#include "commands/command.h"

namespace jdump::cli {

std::string helpForAll();
/// What it can do, and the JVMs that it could do that to.
std::string helpForNewcomer();
std::string helpFor(const commands::Command& command);

}  // namespace jdump::cli
