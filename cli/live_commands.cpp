#include "cli/live_commands.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "api/capture.h"
#include "report/slim_prefetch.h"
#include "report/wording/phrases.h"
#include "util/unnamed_file.h"

namespace jdump::cli {
namespace {

using Command = Options::Command;

bool needsHeap(const Options& options) {
  const bool isOnThreads = options.command == Command::Report ||
                           options.command == Command::Capture ||
                           options.command == Command::Compare;
  return options.whole || options.locks || options.tracing == analysis::HeapTracing::Always ||
         !isOnThreads;
}

api::Pauses captureTo(std::ostream& out, const Options& options) {
  const auto use = [&](const Dump& dump) {
    report::prefetchForSlim(dump, {options.detail.locals}, options.tracing, options.secrets);
  };
  return orRefuse(options, needsHeap(options) ? api::captureWhole(*options.processId, out)
                                              : api::captureSlim(*options.processId, options.open,
                                                                 options.detail.locals,
                                                                 options.secrets, use, out));
}

/// The file stays open, and so exists, until this process ends.
std::filesystem::path captureToUnnamedFile(const Options& options, api::Pauses& pauses) {
  const std::filesystem::path folder = util::temporaryFolder();
  const int file = util::openTemporaryFile();
  std::filesystem::path path = fmt::format("/proc/self/fd/{}", file);
  std::ofstream out;
  if (file >= 0) out.open(path, std::ios::binary);
  if (out.is_open()) pauses = captureTo(out, options);
  if (!out.is_open() || !out.flush())
    refuseInput(options, {ProblemKind::Unavailable,
                          fmt::format("its capture cannot be kept in {}: {}", folder.string(),
                                      std::generic_category().message(errno)),
                          "name a folder with room for it in TMPDIR"});
  return path;
}

api::Pauses captureAsAsked(std::ostream& out, const Options& options) {
  if (options.whole || !needsHeap(options)) return captureTo(out, options);
  api::Pauses pauses;
  const auto use = [&](const Dump& dump) {
    report::prefetchForSlim(dump, {options.detail.locals, options.locks}, options.tracing,
                            options.secrets);
  };
  if (const auto problem = slim(captureToUnnamedFile(options, pauses),
                                api::withFilesOf(*options.processId, options.open),
                                {options.detail.locals, options.locks}, use, out))
    refuseInput(options, *problem);
  return pauses;
}

/// The interval is from the beginning of one capture to that of the next.
void repeat(const Options& options, const std::function<void(std::size_t)>& capture) {
  for (std::size_t i = 0; i < options.count; ++i) {
    const auto next = std::chrono::steady_clock::now() + options.interval;
    capture(i);
    if (i + 1 < options.count) std::this_thread::sleep_until(next);
  }
}

}  // namespace

ExitStatus runCapture(const Options& options) {
  if (!options.output && isatty(STDOUT_FILENO) != 0)
    throw std::runtime_error("a core is not for a terminal; name a file with -o");
  // Like the process's memory, the file is for its owner alone.
  const std::array<std::filesystem::path, 1> source{
      fmt::format("/proc/{}/mem", *options.processId)};
  repeat(options, [&](std::size_t index) {
    Options one = options;
    if (options.output) one.output = options.outputOfSeries(index);
    api::Pauses pauses;
    writeOutput(one, source, [&](std::ostream& out) { pauses = captureAsAsked(out, options); });
    std::vector<std::string> times;
    std::ranges::transform(pauses, std::back_inserter(times), report::durationText);
    complain(fmt::format("wrote {}; the JVM was stopped for {}",
                         one.output.value_or("the core").string(),
                         fmt::join(times, ", and again for ")));
  });
  return Analysed;
}

Options withCapturesAsInputs(Options options) {
  repeat(options, [&](std::size_t /*index*/) {
    api::Pauses pauses;
    options.paths.push_back(captureToUnnamedFile(options, pauses));
  });
  options.open = api::withFilesOf(*options.processId, options.open);
  return options;
}

}  // namespace jdump::cli
