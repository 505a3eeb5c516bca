#pragma once

#include <boost/program_options.hpp>

#include "commands/command.h"

namespace jdump::cli {

/// The options of those commands, each once, with --help and --version. Where its help differs
/// between them, or not all of them have it, the help names them.
boost::program_options::options_description describeOptions(
    std::span<const commands::Command> commands);

/// "threads, deadlocks and info". Empty if none of them has the option.
std::string namesOfCommandsWith(const std::string& option,
                                std::span<const commands::Command> commands);

}  // namespace jdump::cli
