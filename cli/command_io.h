#pragma once

#include <functional>
#include <ostream>
#include <span>

#include "cli/options.h"
#include "cli/shrink_watch.h"

// How every command opens its dump, writes its result, and complains.
namespace jdump::cli {

enum ExitStatus { Analysed = 0, Found = 1, WrongUsage = 2, NotAnalysed = 3 };

std::string complaint(const std::string& message);
void complain(const std::string& message);
void warnOf(std::span<const Problem> problems);
/// A text report has its warnings too, and a terminal should not show them twice.
bool reportShowsWarnings(const Options& options, bool isText);

/// Throws if the output would go to a terminal. `what` is such as "a core".
void refuseTerminal(const Options& options, const std::string& what);
bool wantsColor(const Options& options);
/// "logs.tar!core.1", or "console.log#2".
std::string pathOfMember(const std::string& path, const std::string& member);

[[noreturn]] void refuseInput(const Options& options, const Problem& problem);

template <typename T>
T orRefuse(const Options& options, Result<T> result) {
  if (!result) refuseInput(options, result.problem());
  return *std::move(result);
}

Dump openInput(const Options& options);

/// Writes to the file of -o, or else to standard output. Throws with the cause if that fails.
void writeOutput(const Options& options, std::span<const std::filesystem::path> sources,
                 const std::function<void(std::ostream&)>& write);
/// writeOutput() for a command that reads one dump, and goes on reading it as it writes.
void writeFromDump(const Options& options, const ShrinkWatch& watch,
                   const std::function<void(std::ostream&)>& write);

}  // namespace jdump::cli
