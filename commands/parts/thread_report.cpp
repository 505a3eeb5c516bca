#include "commands/parts/thread_report.h"

#include <fmt/core.h>

#include <thread>

#include "commands/parts/detail.h"
#include "commands/parts/fail_on.h"
#include "commands/parts/messages.h"
#include "commands/parts/watched_input.h"
#include "report/formats.h"
#include "report/slim_prefetch.h"

namespace jdump::commands {
namespace {

/// "text (the default), json or html".
std::string formatChoices() {
  const auto formats = report::reportFormats();
  std::string choices = fmt::format("{} (the default)", formats.front().name);
  for (const report::ReportFormat& format : formats.subspan(1)) {
    choices.append(&format == &formats.back() ? " or " : ", ").append(format.name);
  }
  return choices;
}

const report::ReportFormat& parseFormat(const Arguments& given) {
  std::map<std::string, const report::ReportFormat*> formats;
  for (const report::ReportFormat& format : report::reportFormats()) {
    formats.emplace(format.name, &format);
  }
  const auto named = given.text("format");
  return named ? *choose("format", *named, formats) : report::reportFormats().front();
}

std::string stateName(const std::string& given) {
  const auto name = analysis::ThreadFilter::stateNamed(given);
  const auto names = analysis::ThreadFilter::stateNames();
  if (!name) reject("state", given, {names.begin(), names.end()});
  return *name;
}

/// Destroying a large dump takes a fifth of the run's time, and the process is about to end.
template <typename T>
T& neverDestroyed(T* made) {
  static T* const kKept = made;
  return *kKept;
}

/// A JVM that has ended meanwhile leaves the report as it is.
void lookAgain(const Inputs& jvm, const SlimOptions& detail, Analysis& analysis) {
  std::this_thread::sleep_for(std::chrono::seconds(1));
  if (const auto later = openProcess(*jvm.processId, {.slim = detail}, jvm.files))
    analysis.takeSecondLook(*later);
}

}  // namespace

Options threadReportOptions() {
  const Options filters{
      {"thread", "GLOB", "show only the threads whose names match", true},
      {"state", "NAME,...", "show only the threads with this JVMTI bit or Thread.State", true},
      {"frame", "GLOB", "show only the threads with a frame of such a class or method", true}};
  return Options{{"format", "NAME", formatChoices()}} + Output::options() + detailOptions() +
         filters + failureOptions() + Inputs::optionsWithPid();
}

ExitStatus writeThreadReport(const Arguments& given, ReportContent view) {
  const Inputs input = Inputs::one(given);
  const report::ReportFormat& format = parseFormat(given);
  Strings states = given.commaSeparated("state");
  std::ranges::transform(states, states.begin(), stateName);
  SlimOptions detail = parseDetail(given);
  const Output output(given, input);
  const FailurePolicy failOn = parseFailurePolicy(given);
  const bool needsVerdict = format.showsVerdict || !failOn.kinds.empty() ||
                            view == ReportContent::Deadlocks || view == ReportContent::Summary;
  if (!needsVerdict) detail.heap = HeapTracing::Never;

  const WatchedInput watched(input);
  const Dump dump = input.openDump({.slim = detail});
  printWarnings(report::dropWhatSlimLacks(dump, detail.locals, detail.locks));
  Analysis& analysis =
      neverDestroyed(new Analysis(dump, {detail.heap, detail.locks, detail.secrets, needsVerdict}));
  if (input.processId && analysis.needsSecondLook()) lookAgain(input, detail, analysis);
  output.repeatWarnings(analysis.problems(), format.isForTerminal);
  if (!format.showsLocals && detail.locals)
    printMessage("warning: " + std::string(format.name) +
                 "'s layout has no place for locals; the other formats show them");
  const ReportOptions wanted{.format = std::string(format.name),
                             .content = view,
                             .locals = detail.locals,
                             .mixed = given.has("mixed"),
                             .threads = given.all("thread"),
                             .states = std::move(states),
                             .frames = given.all("frame"),
                             .color = output.wantsColor()};
  watched.write(output, [&](std::ostream& out) {
    if (const auto whyNot = analysis.writeReport(out, wanted)) input.throwProblem(*whyNot);
  });
  input.pointToChildJvms();
  return analysis.fails(failOn) ? Found : Analysed;
}

}  // namespace jdump::commands
