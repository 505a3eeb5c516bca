#include "j9/javacore/facts.h"

#include <map>

#include "j9/dump_event.h"
#include "j9/vm_description.h"
#include "spi/signals.h"
#include "spi/text.h"

namespace jdump::j9::javacore {
namespace {

using spi::findIn;
using spi::Pattern;
using spi::textIn;

std::optional<std::uint64_t> hexIn(spi::Lines records, const std::string& label) {
  std::uint64_t number = 0;
  const Pattern pattern((label + R"(: ([0-9A-F]+)$)").c_str());
  return findIn(records, pattern, RE2::Hex(&number)) ? std::optional(number) : std::nullopt;
}

std::vector<Register> registersIn(spi::Lines records) {
  const Pattern pair(R"(^2XHREGISTER +((?i:[RX]\w+|eflags|sp|pc)): ([0-9A-F]{16})$)");
  std::vector<Register> registers;
  for (const std::string_view record : records) {
    Register each;
    if (!RE2::PartialMatch(record, pair, &each.name, RE2::Hex(&each.value))) continue;
    std::ranges::transform(each.name, each.name.begin(),
                           [](unsigned char c) { return std::tolower(c); });
    if (!each.name.starts_with("xmm")) registers.push_back(each);
  }
  return registers;
}

Crash faultIn(spi::Lines records) {
  Crash crash{.cause = Crash::Cause::Fault,
              .pc = hexIn(records, " (?:RIP|PC)"),
              .stackPointer = hexIn(records, " (?:RSP|SP)"),
              .registers = registersIn(records),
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
    crash = {.cause =
                 signal.codeName() == "SI_TKILL" ? Crash::Cause::Abort : Crash::Cause::External};
  } else if (signal.faultAddress()) {
    crash.faultAddress = hexIn(records, " InaccessibleAddress");
  }
  crash.signal = signal.name();
  crash.code = signal.codeName();
  return crash;
}

// Only the frames of native stacks tell where libraries lay.
std::vector<ImageModule> modulesIn(spi::Lines records) {
  const Pattern frame(R"(0x([0-9A-F]+) \[(.+)\+0x([0-9a-f]+)\]\)$)");
  std::map<Address, ImageModule> byBase;
  for (const std::string_view record : records) {
    Address pc = 0;
    Address offset = 0;
    std::string name;
    if (tagOf(record) != "4XENATIVESTACK" ||
        !RE2::PartialMatch(record, frame, RE2::Hex(&pc), &name, RE2::Hex(&offset)))
      continue;
    ImageModule& module = byBase[pc - offset];
    module = {name, pc - offset, std::max(module.end, pc + 1)};
  }
  std::vector<ImageModule> modules;
  modules.reserve(byBase.size());
  for (auto& [base, module] : byBase) {
    modules.push_back(std::move(module));
  }
  return modules;
}

}  // namespace

std::optional<Crash> crashIn(const Text& text) {
  DumpEvent event;
  std::string message;
  findIn(text.section("TITLE"),
         Pattern(R"re((?s)Dump Event "\w+" \(([0-9A-F]+)\)(?: Detail "(.*?)"(?: "(.*)")?)?)re"),
         RE2::Hex(&event.kind), &event.detail, &message);
  if (!message.empty()) event.message = spi::fromModifiedUtf8(message);
  if (event.kind == DumpEvent::Fault) return faultIn(text.section("GPINFO"));
  if (event.kind == DumpEvent::Abort) return Crash{.signal = "SIGABRT"};
  if (!event.isFailure()) return std::nullopt;
  Crash crash;
  event.explain(crash);
  return crash;
}

backend::ImageFacts processIn(const Text& text) {
  const auto processor = textIn(text.section("GPINFO"), R"(^3XHCPUARCH .*: (\w+))");
  return {.architecture = processor == "amd64" ? "x86_64" : processor.value_or("unknown"),
          .processId = spi::numberIn<std::int32_t>(text.section("ENVINFO"),
                                                   R"(^1CIPROCESSID +Process ID: (\d+))"),
          .isTruncated = !text.isWhole(),
          .threads = {},
          .modules = modulesIn(text.section("THREADS"))};
}

RuntimeDescription vmIn(const Text& text) {
  const spi::Lines records = text.section("ENVINFO");
  const Pattern argument(R"((?s)^2CIUSERARG +(.*))");
  std::vector<std::string> arguments;
  for (const std::string_view record : records) {
    if (std::string each; RE2::PartialMatch(record, argument, &each)) arguments.push_back(each);
  }
  return describeVm(textIn(records, R"(^1CIJAVAVERSION +(.*))"), arguments);
}

std::optional<std::string> timeIn(const Text& text) {
  std::string zone;
  std::string date;
  std::string time;
  if (!findIn(text.section("TITLE"),
              Pattern(R"(^1TIDATETIME(UTC)? +Date: (\d+/\d+/\d+) at (\d+:\d+:\d+))"), &zone, &date,
              &time))
    return std::nullopt;
  std::ranges::replace(date, '/', '-');
  return date + "T" + time + (zone.empty() ? "" : "Z");
}

bool mayHaveVirtualThreads(const Text& text) {
  constexpr int kFirstRelease = 19;
  return spi::numberIn<int>(text.section("ENVINFO"), R"(^1CIJAVAVERSION +JRE (\d+))")
             .value_or(kFirstRelease) >= kFirstRelease;
}

bool wasStopped(const Text& text) {
  return findIn(text.section("TITLE"), Pattern("^1TIPREPSTATE .*exclusive_vm_access"));
}

}  // namespace jdump::j9::javacore
