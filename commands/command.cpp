#include "commands/command.h"

#include <array>

namespace jdump::commands {

#define COMMAND(function) Command function();
#include "commands/commands.def"
#undef COMMAND

std::span<const Command> allCommands() {
  static const std::array kCommands{
#define COMMAND(function) function(),
#include "commands/commands.def"
#undef COMMAND
  };
  return kCommands;
}

}  // namespace jdump::commands
