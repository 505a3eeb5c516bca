#include "j9/javacore/crash.h"

#include <filesystem>

#include "j9/vm/error_frames.h"
#include "spi/signals.h"
#include "util/text.h"

namespace jdump::j9::javacore {
namespace {

using runtime::findIn;
using runtime::Pattern;
using runtime::textIn;

std::optional<std::uint64_t> hexIn(runtime::Lines records, const std::string& label) {
  std::uint64_t number = 0;
  const Pattern pattern((label + R"(: ([0-9A-F]+)$)").c_str());
  return findIn(records, pattern, RE2::Hex(&number)) ? std::optional(number) : std::nullopt;
}

std::vector<Register> parseRegisters(runtime::Lines records) {
  const Pattern pair(R"(^2XHREGISTER +((?i:[RX]\w+|eflags|sp|pc)): ([0-9A-F]{16})$)");
  std::vector<Register> registers;
  for (const std::string_view record : records) {
    Register each;
    if (!runtime::partialMatch(record, pair, &each.name, RE2::Hex(&each.value))) continue;
    std::ranges::transform(each.name, each.name.begin(),
                           [](unsigned char c) { return std::tolower(c); });
    if (!each.name.starts_with("xmm")) registers.push_back(each);
  }
  return registers;
}

std::optional<Address> parsePc(runtime::Lines records) { return hexIn(records, " (?:RIP|PC)"); }

Crash parseFault(runtime::Lines records) {
  Crash crash{.cause = Crash::Cause::Fault,
              .pc = parsePc(records),
              .stackPointer = hexIn(records, " (?:RSP|SP)"),
              .registers = parseRegisters(records),
              .compiling = textIn(records, R"(Compiling method: ([^(<]+\.[^(]+))")};
  if (crash.compiling) std::ranges::replace(*crash.compiling, '/', '.');
  const auto number = hexIn(records, " Signal_Number");
  // Other systems number their signals in their own ways.
  if (!number || !findIn(records, Pattern("^2XHOSLEVEL.*: Linux"))) {
    crash.faultAddress = hexIn(records, " InaccessibleAddress");
    return crash;
  }
  const spi::SignalInfo signal{
      .number = static_cast<std::int32_t>(*number),
      .code = static_cast<std::int32_t>(hexIn(records, " Signal_Code").value_or(1))};
  if (signal.wasSent()) {
    // Only a thread of the same process sends a signal to one thread.
    crash = signal.codeName() == "SI_TKILL"
                ? Crash{.cause = Crash::Cause::Abort, .compiling = crash.compiling}
                : Crash{.cause = Crash::Cause::External};
  } else if (signal.faultAddress()) {
    crash.faultAddress = hexIn(records, " InaccessibleAddress");
  }
  crash.signal = signal.name();
  crash.code = signal.codeName();
  return crash;
}

// The VM aborts for a signal that it cannot handle, and then records nothing of that signal.
void explainAbort(std::span<const NativeFrame> frames, Crash& crash) {
  const auto agent = std::find_if(frames.rbegin(), frames.rend(), isInDumpAgent);
  // The C library's return from a handler comes first.
  if (agent == frames.rend() || frames.end() - agent.base() < 2) return;
  const std::span interrupted(agent.base() + 1, frames.end());
  const auto caller = std::ranges::find_if(interrupted, [&](const NativeFrame& frame) {
    return frame.module != interrupted.front().module;
  });
  const bool isOwn = std::any_of(interrupted.begin(), caller, [](const NativeFrame& frame) {
    return spi::raisesSignal(frame.location.function.value_or(""));
  });
  if (isOwn && (caller == interrupted.end() || caller->module.value_or("").starts_with("libj9prt")))
    return;
  crash.cause = isOwn ? Crash::Cause::Abort : Crash::Cause::External;
  if (isOwn) crash.pc = interrupted.front().pc;
}

void nameFaultingFrame(runtime::Lines records, NativeFrame& frame) {
  const auto path = textIn(records, "^1XHEXCPMODULE +Module: (.*)");
  const auto base = hexIn(records, " Module_base_address");
  if (frame.module || !path || !base) return;
  frame.module = std::filesystem::path(*path).filename();
  frame.offset = frame.pc.value_or(0) - *base;
  if (const auto symbol = textIn(records, R"(^1XHEXCPMODULE +Symbol: ([^[].*))"))
    frame.location.function = util::demangle(*symbol);
}

}  // namespace

DumpEvent parseDumpEvent(const Text& text) {
  DumpEvent event;
  std::string message;
  findIn(
      text.section("TITLE"),
      Pattern(
          R"re((?s)Dump (?:Event "\w+"|Requested By User) \(([0-9A-F]+)\)(?: Detail "(.*?)"(?: "(.*)")?)?)re"),
      RE2::Hex(&event.kind), &event.detail, &message);
  if (!message.empty()) event.message = util::fromModifiedUtf8(message);
  return event;
}

std::optional<Crash> parseCrash(const Text& text) {
  const DumpEvent event = parseDumpEvent(text);
  if (event.kind == DumpEvent::Fault) return parseFault(text.section("GPINFO"));
  if (event.kind == DumpEvent::Abort)
    return Crash{.cause = Crash::Cause::Unknown, .signal = "SIGABRT"};
  if (!event.isFailure()) return std::nullopt;
  Crash crash;
  event.explain(crash);
  return crash;
}

void locateCrash(const Text& text, std::vector<NativeFrame>& frames, Crash& crash) {
  if (crash.cause == Crash::Cause::Unknown) explainAbort(frames, crash);
  const bool wasRaised = crash.cause == Crash::Cause::Abort && !crash.pc;
  const auto pc = wasRaised ? parsePc(text.section("GPINFO")) : crash.pc;
  explainJitAssertion(frames, crash);
  if (!pc) return;
  auto interrupted = std::ranges::find(frames, pc, &NativeFrame::pc);
  if (interrupted == frames.end()) {
    if (wasRaised) return;
    frames.clear();
    frames.push_back({.pc = pc});
    interrupted = frames.begin();
  }
  if (interrupted != frames.begin()) std::prev(interrupted)->kind = NativeFrame::Kind::Signal;
  nameFaultingFrame(text.section("GPINFO"), *interrupted);
  // Deep in a stack the VM gives only addresses, and the first of them are those of raise() itself.
  for (auto caller = interrupted + 1; wasRaised && caller != frames.end() && !caller->module;
       ++caller) {
    caller->reportsError = true;
  }
}

bool isInDumpAgent(const NativeFrame& frame) {
  return frame.module.value_or("").starts_with("libj9dmp");
}

}  // namespace jdump::j9::javacore
