#include "cli/option_table.h"

#include <fmt/format.h>

#include <algorithm>

namespace jdump::cli {
namespace {

namespace po = boost::program_options;
using commands::Command;
using commands::Option;
using commands::Strings;

/// Null if the command lacks it.
const Option* findOption(const Command& command, const std::string& name) {
  const auto found = std::ranges::find(command.options, name, &Option::name);
  return found != command.options.end() ? &*found : nullptr;
}

std::string listOf(std::span<const std::string> names) {
  if (names.size() <= 1) return names.empty() ? "" : names.front();
  return fmt::format("{} and {}", fmt::join(names.first(names.size() - 1), ", "), names.back());
}

/// The default command goes without saying.
std::string helpFor(const std::string& name, std::span<const Command> commands) {
  std::vector<std::pair<std::string, Strings>> commandsByHelp;
  for (const Command& command : commands) {
    const Option* option = findOption(command, name);
    if (option == nullptr) continue;
    const auto known =
        std::ranges::find(commandsByHelp, option->help, &std::pair<std::string, Strings>::first);
    (known != commandsByHelp.end() ? *known : commandsByHelp.emplace_back(option->help, Strings()))
        .second.push_back(command.name);
  }
  Strings parts;
  for (const auto& [help, names] : commandsByHelp) {
    parts.push_back(names.front() == commands.front().name
                        ? help
                        : fmt::format("for {}: {}", listOf(names), help));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

const po::value_semantic* valueOf(const Option& option) {
  if (option.valueName.empty()) return new po::untyped_value(true);
  if (option.canRepeat) return po::value<Strings>()->value_name(option.valueName);
  return po::value<std::string>()->value_name(option.valueName);
}

}  // namespace

po::options_description describeOptions(std::span<const Command> commands) {
  po::options_description described("Options");
  Strings added;
  for (const Command& command : commands) {
    for (const Option& option : command.options) {
      if (std::ranges::count(added, option.name) != 0) continue;
      added.push_back(option.name);
      const std::string names =
          option.letter != 0 ? option.name + ',' + option.letter : option.name;
      described.add_options()(names.c_str(), valueOf(option),
                              helpFor(option.name, commands).c_str());
    }
  }
  described.add_options()("help,h", "show this text")("version", "show the version");
  return described;
}

std::string namesOfCommandsWith(const std::string& option, std::span<const Command> commands) {
  Strings names;
  for (const Command& command : commands) {
    if (findOption(command, option) != nullptr) names.push_back(command.name);
  }
  return listOf(names);
}

}  // namespace jdump::cli
