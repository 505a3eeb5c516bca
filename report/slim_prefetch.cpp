#include "report/slim_prefetch.h"

#include "report/formats.h"

namespace jdump::report {

bool prefetchForSlim(const Dump& dump, SlimDetail detail, analysis::HeapTracing tracing,
                     bool secrets) {
  std::ostream nowhere(nullptr);
  const auto writeAll = [&](bool locks) {
    const analysis::Diagnosis diagnosis(
        dump, {.scansHeap = locks, .tracing = tracing, .readsSecrets = secrets});
    const StackDetail most{.locals = detail.locals, .nativeFrames = true};
    // A thread's own facts are all in the JSON, whichever threads a filter leaves. So the other
    // formats need not go through all virtual threads again.
    constexpr std::size_t kMostVirtual = 1000;
    std::vector<JavaThread> some = diagnosis.allThreads;
    std::size_t seen = 0;
    std::erase_if(some, [&](JavaThread each) { return each.isVirtual() && ++seen > kMostVirtual; });
    for (const ReportFormat& format : reportFormats()) {
      format.write({diagnosis, analysis::View::Threads,
                    format.name == "json" ? diagnosis.allThreads : some, most},
                   nowhere);
    }
    return diagnosis.lackedHeap;
  };
  const bool lackedHeap = writeAll(false);
  // Only info and compare read these.
  if (const auto runtime = dump.runtime()) {
    if (secrets) static_cast<void>(runtime->settings());
    for (const JavaThread thread : runtime->threads()) {
      if (!thread.isVirtual()) static_cast<void>(thread.completedTasks());
    }
  }
  if (detail.locks) writeAll(true);
  return lackedHeap;
}

std::vector<Problem> dropWhatSlimLacks(const Dump& dump, bool& locals, bool& locks) {
  const SlimDetail has = dump.slimDetail().value_or(SlimDetail{true, true});
  std::vector<Problem> warnings;
  const auto limit = [&](bool& wanted, bool isThere, const std::string& option) {
    if (wanted && !isThere)
      warnings.push_back(
          {ProblemKind::Unavailable, "the slim core was made without " + option, ""});
    wanted = wanted && isThere;
  };
  limit(locals, has.locals, "--locals");
  limit(locks, has.locks, "--locks");
  return warnings;
}

}  // namespace jdump::report
