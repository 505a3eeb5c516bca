#include "report/text/crash.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "report/text/explanation.h"
#include "report/wording/escaping.h"
#include "report/wording/phrases.h"
#include "util/unreachable.h"

namespace jdump::report {
namespace {

std::string whatHappened(const Crash& crash, const analysis::CrashSite& site) {
  std::string signal = crash.signal.value_or("a signal");
  const std::string purpose = crash.wantedFor ? " for " + *crash.wantedFor : "";
  const std::string message = crash.message ? " (" + *crash.message + purpose + ")" : "";
  switch (crash.cause) {
    case Crash::Cause::OutOfMemory: return "out of memory" + message;
    case Crash::Cause::VmError: return "the VM gave up" + message;
    case Crash::Cause::Unknown: return signal + ", for a reason that the dump does not show,";
    case Crash::Cause::Abort:
      return signal == "SIGABRT" ? "abort()" + message : signal + ", which it raised itself,";
    case Crash::Cause::Fault:
    case Crash::Cause::External:
      if (crash.code) signal += " (" + *crash.code + ")";
      if (crash.faultAddress) signal += fmt::format(" at address {:#x}", *crash.faultAddress);
      if (site.isStackOverflow) return signal + ", a native stack overflow,";
      if (crash.cause == Crash::Cause::Fault && crash.signal == "SIGILL")
        return signal + ", an illegal instruction,";
      if (crash.cause == Crash::Cause::Fault && crash.signal == "SIGFPE")
        return signal + ", an arithmetic error,";
      return site.isBadCall ? signal + ", a call through a bad pointer," : signal;
  }
  util::unreachable();
}

}  // namespace

std::string crashHeadline(const analysis::Diagnosis& diagnosis) {
  std::string text = printable(whatHappened(*diagnosis.dump.crash(), diagnosis.crash->site));
  // The thread that allocated last is seldom to blame.
  if (diagnosis.crashedThread() && diagnosis.verdict.cause == nullptr)
    text += " in " + quoted(*diagnosis.crashedThread());
  if (text.ends_with(',')) text.pop_back();
  const analysis::Finding* finding = diagnosis.crashFinding();
  const bool hasGist = finding != nullptr && !finding->event()->gist.empty();
  return hasGist ? text + ": " + textOf(finding->event()->gist) : text;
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
  const Crash& crash = *diagnosis.dump.crash();
  const analysis::CrashSite& site = diagnosis.crash->site;
  constexpr std::size_t kLabelWidth = 11;
  const auto row = [&](std::string_view label, const std::string& text) {
    out << fmt::format("  {:<{}}{}\n", label, kLabelWidth, text);
  };
  if (diagnosis.verdict.cause != nullptr && diagnosis.crashedThread()) {
    const auto place = site.applicationCaller() ? site.applicationCaller() : site.newestJavaPlace();
    out << "  The request that failed was by " << quoted(*diagnosis.crashedThread())
        << (place ? " " + placeText("at", place) : "") << '\n';
    return;
  }
  if (crash.wantedBytes.value_or(0) != 0) row("asked for", sizeText(*crash.wantedBytes));
  if (crash.detail) row("failed", printable(*crash.detail));
  std::string_view place = "in";
  for (const NativeFrame& frame : site.blamedNativeFrames()) {
    row(std::exchange(place, "inlined in"), describe(frame, Names::Full));
  }
  for (const NativeFrame* frame : site.nativeCallers()) {
    if (crash.cause != Crash::Cause::OutOfMemory) row("by way of", describe(*frame, Names::Full));
  }
  if (crash.source) row("raised at", printable(*crash.source));
  if (crash.compiling) row("compiling", printable(*crash.compiling));
  if (const auto newest = site.newestJavaPlace())
    row(site.nativeFrame ? "called by" : "at", describe(*newest, Names::Full));
  if (const auto caller = site.applicationCaller())
    row("app frame", describe(*caller, Names::Full));
  const auto hasHint = [](const analysis::Finding& finding) {
    return finding.explanation() != nullptr &&
           finding.explanation()->nextStep == analysis::kMemoryHint;
  };
  // A log has no heap, but the core beside it may.
  if (analysis::isHeapShortage(crash) && diagnosis.memory.reachable() == nullptr &&
      std::ranges::none_of(diagnosis.listedFindings(), hasHint))
    out << "  " << analysis::kMemoryHint << '\n';
  if (const analysis::Finding* finding = diagnosis.crashFinding())
    out << causesText(*finding, true, kLabelWidth);
}

}  // namespace jdump::report
