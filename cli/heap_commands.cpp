#include "cli/heap_commands.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/memory/class_pattern.h"
#include "report/heap.h"
#include "util/unreachable.h"

namespace jdump::cli {
namespace {

class HeapCommand {
 public:
  HeapCommand(const Options& options, const ShrinkWatch& watch)
      : options_(options), watch_(watch) {}

  void countObjects() const {
    show(orRefuse(options_, runtime().histogram()), report::writeHistogramText,
         report::writeHistogramJson);
  }

  void inspect() const {
    using analysis::Inspection;
    const auto byName = [&] {
      return Inspection::ofClass(dump_, *options_.classGlob, options_.extent);
    };
    auto found =
        options_.address ? Inspection::of(dump_, *options_.address, options_.extent) : byName();
    if (!found && options_.address && options_.classGlob) {
      if (auto named = byName()) found = std::move(named);
    }
    show(orRefuse(options_, std::move(found)), report::writeInspectionText,
         report::writeInspectionJson);
  }

  /// What lies outside the heap is shown even if the heap cannot be traced.
  ExitStatus showMemory() const {
    const MemoryUse use = orRefuse(options_, runtime().memoryUse());
    show(use, report::writeMemoryText, report::writeMemoryJson);
    return use.reachable ? Analysed : NotAnalysed;
  }

  void listObjects() const {
    const JavaHeap heap = orRefuse(options_, runtime().heap());
    const auto isWanted = [&](JavaClass type) {
      return analysis::matchesClass(*options_.classGlob, type);
    };
    if (std::ranges::none_of(orRefuse(options_, heap.classes()), isWanted, &ClassDefinition::type))
      refuseInput(options_, {ProblemKind::Unavailable,
                             fmt::format("no loaded class is named '{}'", *options_.classGlob),
                             "histogram lists the classes"});
    show(orRefuse(options_, heap.instances(isWanted, options_.mostObjects)),
         report::writeInstancesText, report::writeInstancesJson);
  }

  void writeHprof() const {
    const JavaHeap heap = orRefuse(options_, runtime().heap());
    refuseTerminal(options_, "an HPROF file");
    warnOf(dump_.problems());
    writeFromDump(options_, watch_,
                  [&](std::ostream& out) { warnOf(orRefuse(options_, heap.writeHprof(out))); });
  }

 private:
  JavaRuntime runtime() const { return orRefuse(options_, dump_.runtime()); }

  template <typename Content>
  void show(const Content& content, void (*asText)(const Content&, std::ostream&),
            void (*asJson)(const Content&, std::ostream&)) const {
    warnOf(dump_.problems());
    if (!reportShowsWarnings(options_, !options_.wantsJson)) warnOf(content.problems);
    writeFromDump(options_, watch_,
                  [&](std::ostream& out) { (options_.wantsJson ? asJson : asText)(content, out); });
  }

  const Options& options_;
  const ShrinkWatch& watch_;
  Dump dump_ = openInput(options_);
};

}  // namespace

ExitStatus runHeapCommand(const Options& options, const ShrinkWatch& watch) {
  const HeapCommand command(options, watch);
  switch (options.command) {
    case Options::Command::Memory: return command.showMemory();
    case Options::Command::Objects: command.listObjects(); break;
    case Options::Command::Hprof: command.writeHprof(); break;
    case Options::Command::Inspect: command.inspect(); break;
    case Options::Command::Histogram: command.countObjects(); break;
    default: util::unreachable();
  }
  return Analysed;
}

}  // namespace jdump::cli
