#include "report/text_hangs.h"

#include <fmt/format.h>

#include "analysis/selection.h"
#include "report/escaping.h"
#include "report/phrases.h"
#include "report/reasons.h"
#include "report/text_rows.h"

namespace jdump::report {
namespace {

std::string lineFor(const analysis::Saturation& saturation) {
  const ThreadPool& pool = *saturation.pool;
  return fmt::format(
      "every {} of \"{}\" is busy, {} in all, and {} queued",
      saturation.carriesVirtualThreads ? "carrier" : "worker", printable(saturation.name),
      pool.workers.size(),
      counted(*pool.queuedTasks, "task") + (pool.queuedTasks == 1U ? " is" : " are"));
}

std::string lineFor(const analysis::GcPressure& pressure) {
  return fmt::format("the {} is {:.0f}% full, and collections take {:.0f}% of the time",
                     pressure.isOldGeneration ? "old generation" : "heap",
                     100.0 * static_cast<double>(pressure.fullest.usedBytes) /
                         static_cast<double>(pressure.fullest.maxBytes),
                     100 * pressure.share);
}

std::string detailOf(const analysis::Finding& finding) {
  if (finding.gcPressure) {
    return fmt::format(
        "{}\n  {}",
        finding.gcPressure->isRecent
            ? "The share is a full collection's usual length against the gap before this one."
            : "The share is of all the time since the VM started.",
        kHistogramHint);
  }
  if (finding.saturation) {
    const ThreadPool& pool = *finding.saturation->pool;
    if (!pool.queue)
      return fmt::format("The pool is {}, with a parallelism of {}.",
                         describe(pool.object, Names::Short), pool.limit);
    return fmt::format(
        "The pool is {}, {}{}; its queue is {}.", describe(pool.object, Names::Short),
        pool.limit < INT32_MAX ? "of at most " + counted(pool.limit, "worker") : "of any size",
        pool.isShutDown ? ", and shut down" : "", describe(*pool.queue, Names::Short));
  }
  if (finding.shutdown == analysis::ShutdownWait::ForNonDaemonThreads)
    return "Not daemons: " + quoted(finding.threads, kMostNames) +
           ". For a server that runs on in such threads, this is normal.";
  return quoted(finding.blocked.empty() ? finding.threads.front() : finding.blocked.front()) +
         " began the exit, which goes on when every hook has ended.";
}

}  // namespace

std::string gistOf(const analysis::Finding& finding) {
  if (finding.saturation) return lineFor(*finding.saturation);
  if (finding.gcPressure) return lineFor(*finding.gcPressure);
  if (finding.shutdown == analysis::ShutdownWait::ForNonDaemonThreads) {
    return fmt::format("main has ended, and {} the VM alive",
                       counted(finding.threads.size(), "thread") +
                           (finding.threads.size() == 1 ? " keeps" : " keep"));
  }
  return finding.blocked.empty()
             ? "the VM is exiting, and is in its shutdown hooks"
             : "the VM is exiting, and waits for the hook " + quoted(finding.threads.front());
}

void writeHang(const analysis::Finding& finding, std::ostream& out) {
  out << "  " << detailOf(finding) << '\n';
  for (const analysis::ThreadsAtPlace& group :
       analysis::leading(finding.places, analysis::kMostPlaces)) {
    out << "  " << describe(group) << '\n';
  }
  if (finding.places.size() > analysis::kMostPlaces)
    out << "  and others at "
        << counted(finding.places.size() - analysis::kMostPlaces, "more place") << '\n';
  for (const analysis::Edge& edge : analysis::leading(finding.edges, kMostNames)) {
    out << "  " << quoted(edge.from) << ' ' << reasonFor(edge.dependency) << '\n';
  }
  if (finding.saturation && !finding.blocked.empty())
    out << "  Stuck behind: " << quoted(finding.blocked, kMostNames) << '\n';
}

}  // namespace jdump::report
