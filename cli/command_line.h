#pragma once

#include <variant>

#include "commands/command.h"

namespace jdump::cli {

struct Invocation {
  const commands::Command& command;
  commands::Arguments arguments;
};

/// The command to run, or the text that --help or --version asks for. Throws UsageError.
std::variant<Invocation, std::string> parseCommandLine(const commands::Strings& words);

}  // namespace jdump::cli
