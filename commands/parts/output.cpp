#include "commands/parts/output.h"

#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "commands/parts/messages.h"
#include "report/formats.h"
#include "util/whole_file.h"

namespace jdump::commands {

Options Output::options() {
  return {{.name = "output", .valueName = "FILE", .help = "write the result there", .letter = 'o'}};
}

std::optional<std::filesystem::path> Output::parsePath(const Arguments& given) {
  return given.text("output") != "-" ? given.text("output") : std::nullopt;
}

Output::Output(std::optional<std::filesystem::path> file, const Inputs& inputs)
    : file_(std::move(file)) {
  if (!file_) return;
  std::error_code ignored;
  for (const auto& path : inputs.paths) {
    if (std::filesystem::equivalent(*file_, path, ignored))
      throw UsageError(inputs.paths.size() > 1 ? "-o names one of the inputs"
                                               : "-o names the core dump itself");
  }
  // A dump may be the only evidence, so -o must not overwrite one, even one that is not an input.
  if (is_regular_file(*file_, ignored) && !report::isOwnJstackReport(*file_) &&
      identify(absolute(*file_)).valueOr(std::nullopt))
    throw UsageError("-o names a dump, " + file_->string() +
                     ", which is never overwritten; delete it, or choose another name");
}

Output Output::forBytes(const Arguments& given, const Inputs& inputs, const std::string& what) {
  if (!given.has("output")) throw UsageError("name " + what + " with -o FILE");
  Output output(given, inputs);
  if (output.isTerminal())
    throw std::runtime_error(what + " is not for a terminal; name a file with -o");
  return output;
}

bool Output::isTerminal() const { return !file_ && isatty(STDOUT_FILENO) != 0; }

bool Output::wantsColor() const {
  const char* noColor = std::getenv("NO_COLOR");
  return isTerminal() && (noColor == nullptr || *noColor == '\0');
}

void Output::repeatWarnings(std::span<const Problem> problems, bool isText) const {
  if (!isText || !isTerminal()) printWarnings(problems);
}

void Output::write(std::span<const std::filesystem::path> sources, const Writer& writer) const {
  try {
    if (file_) return util::writeWholeFile(*file_, sources, writer);
    writer(std::cout);
    if (!std::cout.flush()) throw std::system_error(errno, std::generic_category());
  } catch (const std::system_error& error) {
    throw std::runtime_error("cannot write " + file_.value_or("the report").string() + ": " +
                             error.code().message());
  }
}

}  // namespace jdump::commands
