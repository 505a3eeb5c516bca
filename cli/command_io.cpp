#include "cli/command_io.h"

#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "cli/output_file.h"
#include "cli/progress.h"
#include "report/wording/escaping.h"
#include "report/wording/phrases.h"

namespace jdump::cli {
namespace {

void refuseIfShrunk(const Options& options, const ShrinkWatch& watch) {
  if (const auto trouble = watch.trouble())
    refuseInput(options, {ProblemKind::Unavailable, std::string(*trouble), ""});
}

}  // namespace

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

bool reportShowsWarnings(const Options& options, bool isText) {
  return isText && !options.output && isatty(STDOUT_FILENO) != 0;
}

void refuseTerminal(const Options& options, const std::string& what) {
  if (!options.output && isatty(STDOUT_FILENO) != 0)
    throw std::runtime_error(what + " is not for a terminal; name a file with -o");
}

bool wantsColor(const Options& options) {
  const char* noColor = std::getenv("NO_COLOR");
  return !options.output && isatty(STDOUT_FILENO) != 0 && (noColor == nullptr || *noColor == '\0');
}

std::string pathOfMember(const std::string& path, const std::string& member) {
  return path + (member.empty() || member.starts_with('#') ? "" : "!") + member;
}

void refuseInput(const Options& options, const Problem& problem) {
  if (options.processId)
    throw std::runtime_error("pid " + std::to_string(*options.processId) + ": " +
                             report::describe(problem));
  const std::string path = options.paths.front();
  std::error_code ignored;
  const bool mayBePid = !path.empty() &&
                        path.find_first_not_of("0123456789") == std::string::npos &&
                        !std::filesystem::exists(path, ignored);
  throw std::runtime_error(path + ": " + report::describe(problem) +
                           (mayBePid ? "; for a live JVM, use --pid " + path : ""));
}

Dump openInput(const Options& options) {
  const bool needsHeap =
      options.command != Options::Command::Report && options.command != Options::Command::Compare;
  const OpenOptions files = withProgress(options.open);
  Dump dump = orRefuse(
      options, options.processId ? openProcess(*options.processId,
                                               {options.whole || needsHeap, options.slim()}, files)
                                 : open(options.paths.front(), files));
  clearProgress();
  return dump;
}

void writeOutput(const Options& options, std::span<const std::filesystem::path> sources,
                 const std::function<void(std::ostream&)>& write) {
  // What comes of a live process is, like its memory, for its owner alone.
  const std::array<std::filesystem::path, 1> memory{
      "/proc/" + std::to_string(options.processId.value_or(0)) + "/mem"};
  try {
    if (options.output)
      return writeWholeFile(*options.output, options.processId ? memory : sources, write);
    write(std::cout);
    if (!std::cout.flush()) throw std::system_error(errno, std::generic_category());
  } catch (const std::system_error& error) {
    throw std::runtime_error("cannot write " + options.output.value_or("the report").string() +
                             ": " + error.code().message());
  }
}

void writeFromDump(const Options& options, const ShrinkWatch& watch,
                   const std::function<void(std::ostream&)>& write) {
  refuseIfShrunk(options, watch);
  writeOutput(options, options.paths, [&](std::ostream& out) {
    write(out);
    refuseIfShrunk(options, watch);
  });
}

}  // namespace jdump::cli
