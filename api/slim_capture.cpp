// A first reading of the running process shows which pages the reports read. The pause then only
// copies those, and they are read afterwards. If that reading wants a page that was not foreseen,
// the process is stopped once more, and this time its threads are read while it waits.
#include "api/slim_capture.h"

#include <fmt/chrono.h>

#include <sstream>

#include "api/dump_loader.h"
#include "readers/live/snapshot.h"
#include "report/slim_prefetch.h"

namespace jdump::api {
namespace {

namespace live = readers::live;
using Late = live::PageCopies::Late;

class SlimCapture {
 public:
  SlimCapture(live::LiveProcess process, const SlimOptions& content, const OpenOptions& options,
              std::optional<Problem> whyNoHeap)
      : process_(std::move(process)),
        search_{options.sysroot, options.jdk},
        content_(content),
        whyNoHeap_(std::move(whyNoHeap)) {}

  SlimCaptureResult run() {
    prefetchWhileRunning();
    std::optional<std::string> slim;
    for (const Late policy : {Late::Copy, Late::Refuse}) {
      if (!slim && !givesWayToHeap()) slim = take(policy);
    }
    if (live::hasEnded(process_.id(), process_.id()))
      spi::unavailable("it ended during the capture");
    return {givesWayToHeap() ? std::nullopt : std::move(slim), pauses_};
  }

 private:
  bool givesWayToHeap() const { return needsHeap_ && !whyNoHeap_; }

  LoadedCore read(const live::Snapshot& snapshot) const {
    readers::CoreSource source = snapshot.asCore();
    source.whyNoHeap = whyNoHeap_.value_or(
        Problem{ProblemKind::Unavailable, "the capture left out the heap, which no finding needed",
                "capture again with --heap always, or --whole"});
    return readCore({}, readers::Core::open(std::move(source), search_, &lookups_), {.threads = 1});
  }

  /// Keeps what a reading has found that will still be true in a moment.
  void learnFrom(const LoadedCore& loaded) {
    lookups_ = loaded.core->lookups();
    std::erase_if(lookups_.sections, [](const auto& entry) {
      const auto& [key, section] = entry;
      const bool hasFoundVm =
          key == spi::kVmSearch && section &&
          !section->template as<std::vector<Address>>(spi::Section::kNumbers).empty();
      return key != spi::kDirectMemorySearch && key != spi::kCoroutineSearch &&
             key != spi::kProcessSizeSearch && !hasFoundVm;
    });
  }

  std::string slimOf(live::Snapshot& snapshot, const std::optional<std::string>& time) {
    const LoadedCore loaded = read(snapshot);
    needsHeap_ = report::prefetchForSlim(Dump(loaded.dump), content_.locals, analysed_);
    std::ostringstream slim;
    loaded.core->writeSlim({.locals = content_.locals}, time, slim);
    learnFrom(loaded);
    expected_ = snapshot.memory().changingPagesRead();
    return std::move(slim).str();
  }

  void prefetchWhileRunning() {
    const live::StoppedThreads threads = process_.sampleThreads();
    // These searches read much that the reports do not.
    live::Snapshot searched(process_, {});
    searched.fill(threads);
    const LoadedCore loaded = read(searched);
    if (const auto runtime = Dump(loaded.dump).runtime()) {
      static_cast<void>(runtime->health());
      static_cast<void>(runtime->hasTasks());
    }
    learnFrom(loaded);

    live::Snapshot running(process_, {});
    running.fill(threads);
    slimOf(running, std::nullopt);
  }

  /// None if pages were copied too late.
  std::optional<std::string> take(Late policy) {
    process_.readCpuTimes();
    live::Snapshot snapshot(process_, expected_);
    std::string time;
    // It takes time to destroy, which is better spent after the pause.
    std::optional<LoadedCore> inPause;
    pauses_.push_back(process_.whileStopped([&](auto stopped) {
      time = timeNow();
      snapshot.fill(std::move(stopped));
      if (policy == Late::Refuse)
        report::prefetchJavaThreads(Dump(inPause.emplace(read(snapshot)).dump), content_.locals,
                                    analysed_);
    }));
    snapshot.memory().endPause(policy);
    process_.readCpuTimes();
    std::string slim = slimOf(snapshot, time);
    return snapshot.memory().isConsistent() ? std::optional(std::move(slim)) : std::nullopt;
  }

  live::LiveProcess process_;
  readers::FileSearch search_;
  SlimOptions content_;
  AnalysisOptions analysed_{.heap = content_.heap, .secrets = content_.secrets};
  std::optional<Problem> whyNoHeap_;
  /// A finding of the latest reading has asked for the heap.
  bool needsHeap_ = false;
  readers::Lookups lookups_;
  std::vector<Address> expected_;
  Pauses pauses_;
};

}  // namespace

SlimCaptureResult captureSlim(const readers::live::LiveProcess& process, const SlimOptions& content,
                              const OpenOptions& options, const std::optional<Problem>& whyNoHeap) {
  return SlimCapture(process, content, options, whyNoHeap).run();
}

void glanceAt(const live::LiveProcess& process, const std::function<void(const Dump&)>& use) {
  live::Snapshot snapshot(process, {});
  snapshot.fill(process.sampleThreads());
  const readers::FileSearch search{live::rootOf(process.id()), std::nullopt};
  use(Dump(
      readCore({}, readers::Core::open(snapshot.asCore(), search, nullptr), {.threads = 1}).dump));
}

std::string timeNow() {
  using namespace std::chrono;
  const auto now = system_clock::now();
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(system_clock::to_time_t(now)),
                     duration_cast<milliseconds>(now.time_since_epoch()).count() % 1000);
}

}  // namespace jdump::api
