#include "cli/capture_command.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "cli/progress.h"
#include "report/wording/phrases.h"

namespace jdump::cli {

// The interval is from the beginning of one capture to that of the next.
void takeSeries(const Options& options, const std::function<void(std::size_t)>& capture) {
  for (std::size_t i = 0; i < options.count; ++i) {
    const auto next = std::chrono::steady_clock::now() + options.interval;
    capture(i);
    if (i + 1 < options.count) std::this_thread::sleep_until(next);
  }
}

ExitStatus runCapture(const Options& options) {
  refuseTerminal(options, "a core");
  takeSeries(options, [&](std::size_t index) {
    Options one = options;
    if (options.output) one.output = options.outputOfSeries(index);
    Pauses pauses;
    writeOutput(one, {}, [&](std::ostream& out) {
      pauses = orRefuse(options, capture(*options.processId, out, {options.whole, options.slim()},
                                         withProgress(options.open)));
    });
    std::vector<std::string> times;
    std::ranges::transform(pauses, std::back_inserter(times), report::durationText);
    complain(fmt::format("wrote {}; the JVM was stopped for {}",
                         one.output.value_or("the core").string(),
                         fmt::join(times, ", and again for ")));
  });
  return Analysed;
}

}  // namespace jdump::cli
