#include "api/capture.h"

#include <fstream>
#include <sstream>

#include "api/live_jvm.h"
#include "api/slim.h"
#include "api/slim_capture.h"
#include "readers/files/mapped_file.h"
#include "readers/live/whole_core.h"
#include "readers/live/whole_core_cost.h"
#include "util/unnamed_file.h"

namespace jdump {
namespace {

namespace live = readers::live;

bool asksForHeap(const SlimOptions& content) {
  return content.locks || content.heap == HeapTracing::Always;
}

OpenOptions withFilesOf(std::int32_t processId, OpenOptions options) {
  if (!options.sysroot) options.sysroot = live::rootOf(processId);
  return options;
}

/// A file that has no name, for a capture.
class TemporaryCore {
 public:
  TemporaryCore() : file_(openOrThrow()) {}

  int number() const { return file_.number(); }
  std::string path() const { return fmt::format("/proc/self/fd/{}", file_.number()); }

  Pauses fill(const std::function<Pauses(std::ostream&)>& write) const {
    std::ofstream out(path(), std::ios::binary);
    const Result<Pauses> pauses = spi::attempt([&] { return write(out); });
    if (!pauses && !out) refuse(pauses.problem().message);
    return spi::orThrow(pauses);
  }

 private:
  [[noreturn]] static void refuse(const std::string& cause) {
    throw spi::Failure({ProblemKind::Unavailable,
                        fmt::format("{} (in {})", cause, util::temporaryFolder().string()),
                        "name a folder with room for it in TMPDIR"});
  }

  static int openOrThrow() {
    const int file = util::openTemporaryFile();
    if (file < 0) refuse("its core cannot be written: " + std::generic_category().message(errno));
    return file;
  }

  readers::Descriptor file_;
};

Pauses captureWhole(live::LiveProcess process, std::ostream& out) {
  return {live::writeWholeCore(process, out)};
}

/// A slim core with the answers that only the heap has.
api::SlimCaptureResult captureWithHeap(const live::LiveProcess& process, const SlimOptions& content,
                                       const OpenOptions& options) {
  const TemporaryCore whole;
  const std::string time = api::timeNow();
  Pauses pauses = whole.fill([&](std::ostream& out) { return captureWhole(process, out); });
  api::Input input = api::mainInput(whole.path(), options);
  input.lastWritten = time;
  std::ostringstream core;
  api::slimInput(input, content, options, core);
  return {std::move(core).str(), std::move(pauses)};
}

std::optional<Problem> whyNotToCopyHeap(std::int32_t processId, HeapTracing tracing,
                                        live::Urgency urgency) {
  if (tracing == HeapTracing::Never)
    return Problem{ProblemKind::Limit, "the capture was made with --heap never", ""};
  const auto cost = spi::attempt(
      [&] { return live::whyWholeCoreIsTooCostly(processId, TemporaryCore().number(), urgency); });
  return cost ? *cost : cost.problem();
}

/// Takes the heap only if a finding needs it, and that does the JVM no harm.
api::SlimCaptureResult captureAsNeeded(const live::LiveProcess& process, const SlimOptions& content,
                                       const OpenOptions& options, live::Urgency urgency) {
  const auto whyNoHeap = whyNotToCopyHeap(process.id(), content.heap, urgency);
  api::SlimCaptureResult first;
  if (whyNoHeap || !asksForHeap(content))
    first = api::captureSlim(process, content, options, whyNoHeap);
  if (first.core) return first;
  const auto withHeap = spi::attempt([&] { return captureWithHeap(process, content, options); });
  api::SlimCaptureResult last =
      withHeap ? *withHeap : api::captureSlim(process, content, options, withHeap.problem());
  last.pauses.insert(last.pauses.begin(), first.pauses.begin(), first.pauses.end());
  return last;
}

}  // namespace

std::string api::captureWithin(const live::LiveProcess& process, const SlimOptions& content,
                               live::Urgency urgency) {
  // One thread takes the least memory, and leaves the other processors to the JVM.
  return *captureAsNeeded(process, content, withFilesOf(process.id(), {.threads = 1}), urgency)
              .core;
}

Result<Pauses> capture(std::int32_t processId, std::ostream& out, const CaptureOptions& wanted,
                       const OpenOptions& options) {
  return spi::attempt([&] {
    const live::LiveProcess process = openLiveJvm(processId);
    if (wanted.whole) return captureWhole(process, out);
    const OpenOptions files = withFilesOf(processId, options);
    const api::SlimCaptureResult taken =
        asksForHeap(wanted.slim)
            ? captureWithHeap(process, wanted.slim, files)
            : captureAsNeeded(process, wanted.slim, files, live::Urgency::Usual);
    live::requireWritten(out << *taken.core << std::flush);
    return taken.pauses;
  });
}

Result<Dump> openProcess(std::int32_t processId, CaptureOptions wanted,
                         const OpenOptions& options) {
  wanted.whole = wanted.whole || asksForHeap(wanted.slim);
  return spi::attempt([&] {
    const TemporaryCore taken;
    taken.fill([&](std::ostream& out) {
      return Pauses(spi::orThrow(capture(processId, out, wanted, options)));
    });
    return Dump(spi::orThrow(open(taken.path(), withFilesOf(processId, options))));
  });
}

}  // namespace jdump
