#include <fstream>

#include "api/live_jvm.h"
#include "api/slim_capture.h"
#include "readers/files/mapped_file.h"
#include "readers/live/whole_core.h"
#include "util/unnamed_file.h"

namespace jdump {
namespace {

namespace live = readers::live;

bool needsHeap(const SlimOptions& content) {
  return content.locks || content.heap == HeapTracing::Always;
}

OpenOptions withFilesOf(std::int32_t processId, OpenOptions options) {
  if (!options.sysroot) options.sysroot = live::rootOf(processId);
  return options;
}

/// A capture in a file that has no name.
class TemporaryCapture {
 public:
  TemporaryCapture(std::int32_t processId, const CaptureOptions& wanted, const OpenOptions& options)
      : file_(checked(util::openTemporaryFile())) {
    std::ofstream out(path(), std::ios::binary);
    pauses = spi::orThrow(capture(processId, out, wanted, options));
    checked(out.flush() ? 0 : -1);
  }

  std::string path() const { return fmt::format("/proc/self/fd/{}", file_.number()); }

  Pauses pauses;

 private:
  static int checked(int result) {
    if (result >= 0) return result;
    throw spi::Failure(
        {ProblemKind::Unavailable,
         fmt::format("its capture cannot be kept in {}: {}", util::temporaryFolder().string(),
                     std::generic_category().message(errno)),
         "name a folder with room for it in TMPDIR"});
  }

  readers::Descriptor file_;
};

}  // namespace

Result<Pauses> capture(std::int32_t processId, std::ostream& out, const CaptureOptions& wanted,
                       const OpenOptions& options) {
  return spi::attempt([&] {
    if (wanted.whole) {
      live::LiveProcess process = openLiveJvm(processId);
      return Pauses{live::writeWholeCore(process, out)};
    }
    const OpenOptions files = withFilesOf(processId, options);
    if (!needsHeap(wanted.slim)) return api::captureSlim(processId, wanted.slim, files, out);
    const TemporaryCapture whole(processId, {.whole = true}, options);
    spi::orThrow(slim(whole.path(), out, wanted.slim, files));
    return whole.pauses;
  });
}

Result<Dump> openProcess(std::int32_t processId, CaptureOptions wanted,
                         const OpenOptions& options) {
  wanted.whole = wanted.whole || needsHeap(wanted.slim);
  return spi::attempt([&] {
    const TemporaryCapture taken(processId, wanted, options);
    return Dump(spi::orThrow(open(taken.path(), withFilesOf(processId, options))));
  });
}

}  // namespace jdump
