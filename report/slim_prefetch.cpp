#include "report/slim_prefetch.h"

#include "report/formats.h"

namespace jdump::report {

void prefetchForSlim(const Dump& dump, SlimDetail detail, analysis::HeapTracing tracing,
                     bool secrets) {
  std::ostream nowhere(nullptr);
  const auto writeAll = [&](bool locks) {
    const analysis::Diagnosis diagnosis(
        dump, {.scansHeap = locks, .tracing = tracing, .readsSecrets = secrets});
    const StackDetail most{.locals = detail.locals, .nativeFrames = true};
    // A thread's own facts are all in the JSON, whichever threads a filter leaves.
    const Report report{diagnosis, analysis::View::Threads, diagnosis.allThreads, most};
    for (const ReportFormat& format : reportFormats()) {
      format.write(report, nowhere);
    }
  };
  writeAll(false);
  // Only a comparison reads these.
  if (const auto runtime = dump.runtime()) {
    for (const JavaThread thread : runtime->threads()) {
      if (!thread.isVirtual()) static_cast<void>(thread.completedTasks());
    }
  }
  if (detail.locks) writeAll(true);
}

}  // namespace jdump::report
