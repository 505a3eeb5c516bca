#pragma once

#include <span>

#include "commands/arguments.h"

namespace jdump::commands {

/// watch passes on any other status too.
enum ExitStatus : int { Analysed = 0, Found = 1, WrongUsage = 2, NotAnalysed = 3 };

/// Options of the same name differ at most in their help, whichever commands have them.
struct Option {
  std::string name;
  /// Such as "FILE". Empty for a flag.
  std::string valueName;
  std::string help;
  bool canRepeat = false;
  /// 0 if it has no short form.
  char letter = 0;
};

using Options = std::vector<Option>;

inline Options operator+(Options first, const Options& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Command {
  std::string name;
  /// What follows the name, such as "CORE CLASS".
  std::string usage;
  std::string summary;
  /// All that it takes. It is never run with any other.
  Options options;
  /// Throws UsageError, or else std::exception with the reason why nothing could be analysed.
  ExitStatus (*run)(const Arguments& given);
};

/// The commands listed in commands.def, in that order. The first is the default.
std::span<const Command> allCommands();

}  // namespace jdump::commands
