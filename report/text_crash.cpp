#include "report/text_crash.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/places.h"
#include "report/escaping.h"
#include "report/phrases.h"

namespace jdump::report {
namespace {

std::string whatHappened(const Crash& crash, const analysis::CrashSite& site) {
  std::string signal = crash.signal.value_or("a signal");
  const std::string message = crash.message ? " (" + *crash.message + ")" : "";
  switch (crash.cause) {
    case Crash::Cause::OutOfMemory:
      return "out of memory" + message;
    case Crash::Cause::VmError:
      return "the VM gave up" + message;
    case Crash::Cause::Unknown:
      return signal + ", for a reason that the dump does not show,";
    case Crash::Cause::Abort:
      return signal == "SIGABRT" ? "abort()" + message : signal + ", which it raised itself,";
    default:
      if (crash.code) signal += " (" + *crash.code + ")";
      if (crash.faultAddress) signal += fmt::format(" at address {:#x}", *crash.faultAddress);
      if (site.isStackOverflow) return signal + ", a native stack overflow,";
      return site.isBadCall ? signal + ", a call through a bad pointer," : signal;
  }
}

}  // namespace

std::string crashHeadline(const analysis::Diagnosis& diagnosis) {
  const std::string text = printable(whatHappened(*diagnosis.crash, *diagnosis.crashSite));
  return diagnosis.crashedThread ? text + " in " + quoted(*diagnosis.crashedThread) : text;
}

void writeRegisters(const std::vector<Register>& registers, std::ostream& out) {
  constexpr std::size_t kPerLine = 4;
  for (std::size_t i = 0; i < registers.size(); ++i) {
    out << fmt::format("{}  {:<3} {:#018x}", i % kPerLine == 0 ? "\n" : "",
                       printable(registers[i].name), registers[i].value);
  }
  if (!registers.empty()) out << '\n';
}

void writeCrash(const analysis::Diagnosis& diagnosis, std::ostream& out) {
  const Crash& crash = *diagnosis.crash;
  const JavaStack& stack = diagnosis.crashSite->stack;
  const auto row = [&](std::string_view label, const std::string& text) {
    out << fmt::format("  {:<11}{}\n", label, text);
  };
  if (const auto blamed = diagnosis.crashSite->nativeFrame) {
    for (const NativeFrame& frame : std::span(stack.nativeFrames).subspan(*blamed)) {
      row(&frame == &stack.nativeFrames[*blamed] ? "in" : "inlined in",
          describe(frame, Names::Full));
      if (!frame.location.isInlined) break;
    }
  }
  if (crash.source) row("raised at", printable(*crash.source));
  if (crash.compiling) row("compiling", printable(*crash.compiling));
  if (!stack.frames.empty()) {
    const JavaLocation newest = stack.frames.front().location;
    row(diagnosis.crashSite->nativeFrame ? "called by" : "at", describe(newest, Names::Full));
    const auto own = analysis::newestApplicationFrame(stack);
    if (own && own->method != newest.method) row("for", describe(*own, Names::Full));
  }
  const auto hasHint = [](const analysis::Finding& finding) {
    return finding.gcPressure.has_value();
  };
  if (analysis::isHeapShortage(crash) && std::ranges::none_of(diagnosis.findings, hasHint))
    out << "  " << kHistogramHint << '\n';
  writeRegisters(crash.registers, out);
}

}  // namespace jdump::report
