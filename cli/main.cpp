#include <clocale>
#include <csignal>
#include <iostream>

#include "cli/command_line.h"
#include "commands/parts/messages.h"

namespace jdump::cli {
namespace {

commands::ExitStatus run(const commands::Strings& words) {
  try {
    const auto parsed = parseCommandLine(words);
    if (const auto* invocation = std::get_if<Invocation>(&parsed))
      return invocation->command.run(invocation->arguments);
    std::cout << std::get<std::string>(parsed);
    return commands::Analysed;
  } catch (const commands::UsageError& error) {
    commands::complain(std::string(error.what()) + " (see --help)");
    return commands::WrongUsage;
  } catch (const std::exception& error) {
    commands::complain(error.what());
    return commands::NotAnalysed;
  }
}

}  // namespace
}  // namespace jdump::cli

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  // A file that outgrows ulimit -f is then an error like a full disk.
  static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  // Thread names are UTF-8 in every locale, and a glob's "?" is one of their characters.
  static_cast<void>(std::setlocale(LC_CTYPE, "C.UTF-8"));
  return jdump::cli::run({argv + 1, argv + argc});
}
