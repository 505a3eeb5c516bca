#include "hotspot/error_log/log_evidence.h"

#include "runtime/crash/fault.h"

namespace jdump::hotspot {
namespace {

/// A line has an address, and then bytes or whole words.
std::vector<std::byte> parseCodeAt(const LogText& log, Address pc) {
  static const Pattern kLine(R"(^(?:=>)?\s*0x([0-9a-f]+): +(.*))");
  static const Pattern kUnit(R"(\s*([0-9a-f]{8}|[0-9a-f]{2})\b)");
  constexpr std::size_t kEnough = 16;
  std::vector<std::byte> code;
  for (const std::string_view line : log.after("Instructions:", [](std::string_view each) {
         return each.starts_with("0x") || each.starts_with("=>0x");
       })) {
    Address at = 0;
    re2::StringPiece units;
    if (code.size() >= kEnough || !runtime::partialMatch(line, kLine, RE2::Hex(&at), &units)) break;
    for (std::string unit; RE2::Consume(&units, kUnit, &unit);) {
      const std::uint64_t value = std::strtoull(unit.c_str(), nullptr, 16);
      for (std::size_t i = 0; i < unit.size() / 2; ++i, ++at) {
        if (at == pc + code.size()) code.push_back(static_cast<std::byte>(value >> 8 * i));
      }
    }
  }
  return code;
}

/// Only a log from Linux has them. Empty if the list is cut short.
std::vector<spi::Mapping> parseMappings(const LogText& log) {
  static const Pattern kMapping(R"(^([0-9a-f]+)-([0-9a-f]+) (.)(.).. ([0-9a-f]+) \S+ \d+ *(.*))");
  std::vector<spi::Mapping> mappings;
  bool hasStack = false;
  for (const std::string_view line : log.after("Dynamic libraries:", [](std::string_view each) {
         return each.find('-') < each.find(' ');
       })) {
    spi::Mapping mapping;
    char read = 0;
    char write = 0;
    if (!runtime::partialMatch(line, kMapping, RE2::Hex(&mapping.range.begin),
                               RE2::Hex(&mapping.range.end), &read, &write,
                               RE2::Hex(&mapping.fileOffset), &mapping.path) ||
        (!mappings.empty() && mapping.range.begin < mappings.back().range.end))
      continue;
    mapping.isReadable = read == 'r';
    mapping.isWritable = write == 'w';
    hasStack = hasStack || mapping.path == "[stack]";
    if (mapping.path.starts_with('[')) mapping.path.clear();
    mappings.push_back(std::move(mapping));
  }
  return hasStack ? mappings : std::vector<spi::Mapping>();
}

class LimitReader {
 public:
  explicit LimitReader(const LogText& log) : log_(log) {}

  std::vector<SystemLimit> read(std::span<const spi::Mapping> mappings) && {
    using enum SystemLimit::Kind;
    const auto mostMappings = log_.after("/proc/sys/vm/max_map_count", [](std::string_view line) {
      return line.find_first_not_of("0123456789") == std::string_view::npos;
    });
    add(Mappings, mappings.size(),
        mostMappings.empty() ? number(R"(^/proc/sys/vm/max_map_count.*: *(\d+))")
                             : runtime::numberIn<std::uint64_t>(mostMappings, R"((\d+))"));
    add(Threads, number(R"(^current number of tasks: (\d+))"),
        number(R"(^maximum number of tasks: (\d+))"));
    add(Threads, std::ranges::count_if(log_.all(), isThread), number(R"(^rlimit.* NPROC (\d+))"));
    std::uint64_t mapped = 0;
    std::uint64_t writable = 0;
    for (const spi::Mapping& mapping : mappings) {
      mapped += mapping.range.size();
      writable += mapping.isWritable ? mapping.range.size() : 0;
    }
    add(Addresses, number(R"(^Virtual Size: (\d+)K)", 10).value_or(mapped),
        number(R"(^rlimit.* AS (\d+)k)", 10));
    add(Data, writable, number(R"(^rlimit.* DATA (\d+)k)", 10));
    addWithFree(PagingFile, number(R"(AvailPageFile size (\d+)M)", 20),
                number(R"(^TotalPageFile size (\d+)M)", 20));
    addMachine();
    add(Overcommit, number(R"(^Committed_AS: +(\d+) kB)", 10),
        number(R"(^CommitLimit: +(\d+) kB)", 10));
    add(Container, bytes("memory_usage_in_bytes"), bytes("memory_limit_in_bytes"));
    return std::move(limits_);
  }

 private:
  using Number = std::optional<std::uint64_t>;

  static bool isThread(std::string_view line) {
    return line.find("Thread") != std::string_view::npos &&
           line.find("id=") != std::string_view::npos;
  }

  Number number(const std::string& pattern, unsigned shift = 0) const {
    const auto found = runtime::numberIn<std::uint64_t>(log_.all(), pattern.c_str());
    return found ? Number(*found << shift) : found;
  }

  Number bytes(const std::string& name) const {
    const Number inKibibytes = number("^" + name + R"(: (\d+) k)", 10);
    return inKibibytes ? inKibibytes : number("^" + name + R"(: (\d+)$)");
  }

  void add(SystemLimit::Kind kind, Number used, Number limit) {
    if (used.value_or(0) != 0 && limit.value_or(0) != 0) limits_.push_back({kind, *used, *limit});
  }

  void addWithFree(SystemLimit::Kind kind, Number free, Number limit) {
    if (free && limit) add(kind, *limit - std::min(*limit, *free), limit);
  }

  // Before Windows's log had a line for it, its "swap" was all that could be committed.
  void addMachine() {
    const Number swap = number(R"(^Memory: .* swap (\d+)k)", 10);
    const Number freeSwap = number(R"(^Memory: .* swap \d+k ?\((\d+)k free)", 10);
    if (findIn(log_.all(), Pattern("^OS: *Windows|^Windows |^vm_info:.* windows-")))
      return addWithFree(SystemLimit::Kind::PagingFile, freeSwap, swap);
    const Number physical = number(R"(^Memory: .* physical (\d+)k)", 10);
    Number free = number(R"(^MemAvailable: +(\d+) kB)", 10);
    if (!free) free = number(R"(^Memory: .* physical \d+k ?\((\d+)k free)", 10);
    if (physical && free)
      addWithFree(SystemLimit::Kind::Machine, *free + freeSwap.value_or(0),
                  *physical + swap.value_or(0));
  }

  const LogText& log_;
  std::vector<SystemLimit> limits_;
};

void readEvents(const LogText& log, Crash& crash) {
  static const Pattern kException(
      R"(^Event: ([\d.]+) Thread 0x([0-9a-f]+) Exception <a '([^']+)')");
  static const Pattern kUnloaded(R"(^Event: .* Unloaded shared library "?([^" ]+))");
  constexpr double kJustBefore = 0.5;
  double end = 0;
  findIn(log.all(), Pattern(R"(elapsed time: ([\d.]+) seconds)"), &end);
  CrashEvidence& evidence = crash.evidence;
  const auto lines = log.all();
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string_view line = lines[i];
    if (!line.starts_with("Event: ")) continue;
    // The JDK provokes and catches these as it links a lambda. The place may be on the next line.
    static const Pattern kOfLinking(R"(thrown (at )?\[\S*linkResolver\.cpp)");
    if (runtime::partialMatch(line, kOfLinking) ||
        (i + 1 < lines.size() && lines[i + 1].starts_with("thrown") &&
         runtime::partialMatch(lines[i + 1], kOfLinking)))
      continue;
    double time = 0;
    Address thread = 0;
    std::string name;
    if (runtime::partialMatch(line, kException, &time, RE2::Hex(&thread), &name) && crash.thread &&
        crash.thread->vmAddress() == thread && time >= end - kJustBefore) {
      std::ranges::replace(name, '/', '.');
      evidence.exception = name;
    }
    runtime::partialMatch(line, kUnloaded, &evidence.unloadedLibrary);
  }
  evidence.isVmExiting =
      findIn(log.all(), Pattern(R"(^VM state:.*\(shutting down\)|^VM_Operation .*: (Exit|Halt))"));
}

}  // namespace

void addLoggedEvidence(const LogText& log, std::string_view architecture, Crash& crash) {
  const bool isShortage =
      crash.cause == Crash::Cause::OutOfMemory && crash.message == "native memory";
  if (isShortage) crash.evidence.limits = LimitReader(log).read(parseMappings(log));
  if (crash.cause != Crash::Cause::Fault) return;
  runtime::examineFault(architecture, parseCodeAt(log, crash.pc.value_or(0)), parseMappings(log),
                        crash);
  readEvents(log, crash);
}

}  // namespace jdump::hotspot
