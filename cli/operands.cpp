#include "cli/operands.h"

#include <fmt/format.h>

#include <charconv>
#include <map>

namespace jdump::cli {
namespace {

using analysis::View;
using Command = Options::Command;

/// Parses an address in any form that a report prints, such as jstack's <0x00000000ffd25fb8>.
std::optional<Address> addressIn(const std::string& given) {
  std::string_view digits = given;
  if (digits.starts_with('<') && digits.ends_with('>'))
    digits = digits.substr(1, digits.size() - 2);
  if (digits.starts_with("0x") || digits.starts_with("0X")) digits.remove_prefix(2);
  return numberIn(digits, 16);
}

void readInspected(const std::string& given, Options& options) {
  options.address = addressIn(given);
  if (given.find_first_of("0123456789<") != 0 && !given.empty()) options.classGlob = given;
  if (!options.address && !options.classGlob)
    throw UsageError(fmt::format("'{}' is not an address in hex, such as 0xffd25fb8", given));
}

}  // namespace

std::optional<std::uint64_t> numberIn(std::string_view text, int base) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::int32_t processIdIn(const std::string& given) {
  const auto number = numberIn(given, 10);
  if (!number || *number == 0 || *number > INT32_MAX)
    throw UsageError(fmt::format("'{}' is not a pid", given));
  return static_cast<std::int32_t>(*number);
}

void readOperands(Strings operands, Options& options) {
  const std::map<std::string, std::pair<Command, View>> commands{
      {"threads", {Command::Report, View::Threads}},
      {"deadlocks", {Command::Report, View::Deadlocks}},
      {"info", {Command::Report, View::Info}},
      {"histogram", {Command::Histogram, View::Info}},
      {"inspect", {Command::Inspect, View::Info}},
      {"memory", {Command::Memory, View::Info}},
      {"objects", {Command::Objects, View::Info}},
      {"hprof", {Command::Hprof, View::Info}},
      {"capture", {Command::Capture, View::Threads}},
      {"compare", {Command::Compare, View::Threads}},
      {"slim", {Command::Slim, View::Threads}},
      {"triage", {Command::Triage, View::Info}}};
  std::error_code ignored;
  const bool isLoneFile = operands.size() == 1 && !options.processId &&
                          std::filesystem::is_regular_file(operands.front(), ignored);
  const bool hasCommand =
      !operands.empty() && !isLoneFile &&
      (commands.contains(operands.front()) ||
       (operands.size() > 1 && !std::filesystem::exists(operands.front(), ignored)));
  if (hasCommand) {
    std::tie(options.command, options.view) = choose("command", operands.front(), commands);
    operands.erase(operands.begin());
  }
  if (options.command == Command::Capture && !options.processId) {
    if (operands.size() != 1) throw UsageError("name the pid of the JVM to capture");
    options.processId = processIdIn(operands.back());
    operands.pop_back();
  }
  const std::size_t dumps = options.processId ? 0 : 1;
  if (options.command == Command::Inspect) {
    if (operands.size() != dumps + 1)
      throw UsageError("name a core and an address or a class in it");
    readInspected(operands.back(), options);
    operands.pop_back();
  }
  if (options.command == Command::Objects) {
    if (operands.size() != dumps + 1) throw UsageError("name a core and a class in it");
    options.classGlob = operands.back();
    operands.pop_back();
  }
  if (options.processId && !operands.empty())
    throw UsageError(
        fmt::format("--pid takes the place of a dump, so leave out '{}'", operands.front()));
  if (operands.size() < dumps)
    throw UsageError(options.command == Command::Triage ? "name the dumps or folders to read"
                                                        : "name the core dump to read");
  if (operands.size() > 1 && options.command != Command::Triage &&
      options.command != Command::Compare)
    throw UsageError("name only one dump, or use triage or compare");
  options.paths.assign(operands.begin(), operands.end());
}

}  // namespace jdump::cli
