#include "commands/parts/inputs.h"

#include <fmt/format.h>

#include "commands/parts/messages.h"
#include "report/wording/phrases.h"

namespace jdump::commands {
namespace {

std::int32_t findJvmNamed(const std::string& part) {
  std::vector<LiveJvm> jvms = listJvms();
  std::erase_if(
      jvms, [&](const LiveJvm& each) { return each.application.find(part) == std::string::npos; });
  if (jvms.size() == 1) return jvms.front().processId;
  if (jvms.empty())
    throw UsageError(fmt::format(
        "'{}' is not a pid, nor part of the name of a JVM that jdump-analyze ps lists", part));
  Strings matches;
  for (const LiveJvm& each : jvms) {
    matches.push_back(fmt::format("{} is {}", each.processId, each.application));
  }
  throw UsageError(fmt::format("'{}' is part of several names, so give a pid: {}", part,
                               fmt::join(matches, ", ")));
}

std::int32_t parseProcessId(const std::string& given) {
  if (given.find_first_not_of("-0123456789") != std::string::npos) return findJvmNamed(given);
  const auto number = parseNumber(given, 10);
  if (!number || *number == 0 || *number > INT32_MAX)
    throw UsageError(fmt::format("'{}' is not a pid", given));
  return static_cast<std::int32_t>(*number);
}

}  // namespace

Options Inputs::options() {
  return {{"jdk", "DIR", "the JDK or JRE that the process ran, for what the core lacks"},
          {"sysroot", "DIR", "a copy of the files of the machine that the process ran on"}};
}

Options Inputs::optionsWithPid() {
  return Options{{"pid", "PID",
                  "in place of a dump: capture that JVM, and keep nothing; PID may be part of its "
                  "main class or jar"}} +
         options();
}

Inputs Inputs::several(const Arguments& given) {
  const Strings& operands = given.operands;
  const auto id = given.text("pid");
  if (id && !operands.empty())
    throw UsageError(
        fmt::format("--pid takes the place of a dump, so leave out '{}'", operands.front()));
  if (!id && operands.empty()) throw UsageError("name the core dump to read");
  return {{operands.begin(), operands.end()},
          id ? std::optional(parseProcessId(*id)) : std::nullopt,
          {given.directory("sysroot"), given.directory("jdk")}};
}

Inputs Inputs::one(const Arguments& given) {
  Inputs inputs = several(given);
  if (inputs.paths.size() > 1) throw UsageError("name only one dump, or use triage or compare");
  return inputs;
}

Dump Inputs::openDump(const CaptureOptions& capture) const {
  const OpenOptions shown = withProgress(files);
  Dump dump = valueOrThrow(processId ? openProcess(*processId, capture, shown)
                                     : open(paths.front(), shown));
  clearProgress();
  return dump;
}

void Inputs::pointToChildJvms() const {
  for (const LiveJvm& jvm : processId ? listJvms() : std::vector<LiveJvm>()) {
    if (jvm.startedBy == processId)
      printMessage(fmt::format("this JVM has started another, {}; for that one, use --pid {}",
                               jvm.application, jvm.processId));
  }
}

// What comes of a live process is, like its memory, for its owner alone.
std::vector<std::filesystem::path> Inputs::sources() const {
  if (!processId) return paths;
  return {fmt::format("/proc/{}/mem", *processId)};
}

void Inputs::throwProblem(const Problem& problem) const {
  if (processId)
    throw std::runtime_error(fmt::format("pid {}: {}", *processId, report::describe(problem)));
  const std::string path = paths.front();
  std::error_code ignored;
  const bool mayBePid = parseNumber(path, 10) && !std::filesystem::exists(path, ignored);
  throw std::runtime_error(path + ": " + report::describe(problem) +
                           (mayBePid ? "; for a live JVM, use --pid " + path : ""));
}

std::string pathOfMember(const std::string& path, const std::string& member) {
  return path + (member.empty() || member.starts_with('#') ? "" : "!") + member;
}

}  // namespace jdump::commands
