#include "commands/parts/messages.h"

#include <iostream>

#include "commands/parts/progress.h"
#include "report/wording/escaping.h"
#include "report/wording/phrases.h"

namespace jdump::commands {

std::string complaint(const std::string& message) {
  return "jdump-analyze: " + report::printable(message);
}

void complain(const std::string& message) {
  clearProgress();
  std::cerr << complaint(message) << '\n';
}

void warnOf(std::span<const Problem> problems) {
  for (const Problem& problem : problems) {
    complain("warning: " + report::describe(problem));
  }
}

}  // namespace jdump::commands
