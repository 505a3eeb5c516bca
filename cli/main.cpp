#include <unistd.h>

#include <algorithm>
#include <clocale>
#include <cstdlib>
#include <iostream>

#include "cli/options.h"
#include "cli/output_file.h"
#include "report/escaping.h"
#include "report/phrases.h"

namespace jdump::cli {
namespace {

enum ExitStatus { Analysed = 0, Found = 1, WrongUsage = 2, NotAnalysed = 3 };

void complain(const std::string& message) {
  std::cerr << "jdump-analyze: " << report::printable(message) << '\n';
}

bool wantsColor() {
  const char* noColor = std::getenv("NO_COLOR");
  return isatty(STDOUT_FILENO) != 0 && (noColor == nullptr || *noColor == '\0');
}

void writeReport(const Options& options, const analysis::Diagnosis& diagnosis) {
  const report::Report content{diagnosis, options.view,
                               selectThreads(diagnosis, options.view, options.filter),
                               options.detail, !options.output && wantsColor()};
  if (options.output) {
    return writeWholeFile(*options.output, [&](std::ostream& out) { options.write(content, out); });
  }
  options.write(content, std::cout);
  if (!std::cout.flush()) throw std::system_error(errno, std::generic_category());
}

ExitStatus analyse(const Options& options) {
  const auto dump = open(options.dump, options.open);
  if (!dump) {
    complain(options.dump.string() + ": " + report::describe(dump.problem()));
    return NotAnalysed;
  }
  const analysis::Diagnosis diagnosis(*dump, options.locks);
  // The text report has the warnings too, and a terminal should not show them twice.
  if (options.write != report::writeText || options.output || isatty(STDOUT_FILENO) == 0) {
    for (const Problem& problem : diagnosis.problems) {
      complain("warning: " + report::describe(problem));
    }
  }
  if (options.write == report::writeJstack && options.detail == StackDetail::Locals)
    complain("warning: jstack's layout has no place for locals; text and json show them");
  try {
    writeReport(options, diagnosis);
  } catch (const std::system_error& error) {
    complain("cannot write " + options.output.value_or("the report").string() + ": " +
             error.code().message());
    return NotAnalysed;
  }
  const auto holds = [&](const Options::Condition& condition) { return condition(diagnosis); };
  return std::any_of(options.failOn.begin(), options.failOn.end(), holds) ? Found : Analysed;
}

ExitStatus run(const std::vector<std::string>& arguments) {
  try {
    const auto parsed = parseOptions(arguments);
    if (const auto* options = std::get_if<Options>(&parsed)) return analyse(*options);
    std::cout << std::get<std::string>(parsed);
    return Analysed;
  } catch (const UsageError& error) {
    complain(std::string(error.what()) + " (see --help)");
    return WrongUsage;
  } catch (const std::exception& error) {
    complain(error.what());
    return NotAnalysed;
  }
}

}  // namespace
}  // namespace jdump::cli

int main(int argc, char** argv) {
  std::ios::sync_with_stdio(false);
  // Thread names are UTF-8 in every locale, and a glob's "?" is one of their characters.
  static_cast<void>(std::setlocale(LC_CTYPE, "C.UTF-8"));
  return jdump::cli::run({argv + 1, argv + argc});
}
