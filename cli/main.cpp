#include <clocale>
#include <csignal>

#include "cli/command_line.h"

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  // A file that outgrows ulimit -f is then an error like a full disk. A command that we start would
  // inherit SIG_IGN, but not a handler.
  if (std::signal(SIGXFSZ, [](int /*signal*/) {}) == SIG_IGN)
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
  // Thread names are UTF-8 in every locale, and a glob's "?" is one of their characters.
  static_cast<void>(std::setlocale(LC_CTYPE, "C.UTF-8"));
  return jdump::cli::runCommandLine({argv + 1, argv + argc});
}
