#include "cli/command_line.h"

#include <fmt/core.h>

#include <iostream>

#include "cli/help.h"
#include "cli/option_table.h"
#include "commands/parts/messages.h"

namespace jdump::cli {
namespace {

namespace po = boost::program_options;
using commands::Arguments;
using commands::Command;
using commands::Strings;
using commands::UsageError;

// Options may come before the command's name, so the words are split by the options of all.
Arguments split(const Strings& words) {
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const po::options_description options = describeOptions(commands::allCommands());
  Arguments given;
  try {
    const auto parsed = po::command_line_parser(words).options(options).style(style).run();
    // po::store() refuses a repeated option that may be given only once.
    po::variables_map checked;
    po::store(parsed, checked);
    for (const po::option& option : parsed.options) {
      Strings& values =
          option.position_key >= 0 ? given.operands : given.options[option.string_key];
      values.insert(values.end(), option.value.begin(), option.value.end());
    }
  } catch (const po::unknown_option& error) {
    Strings names;
    for (const auto& option : options.options()) {
      names.push_back("--" + option->long_name());
    }
    const std::string word = error.get_option_name();
    throw UsageError(error.what() + commands::suggestionFor(word.substr(0, word.find('=')), names));
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
  return given;
}

/// Removes the command's name from the operands. Null if they begin with a dump.
const Command* takeCommand(Arguments& given) {
  std::map<std::string, const Command*> byName;
  for (const Command& command : commands::allCommands()) {
    byName.emplace(command.name, &command);
  }
  Strings& operands = given.operands;
  if (operands.empty()) return nullptr;
  std::error_code ignored;
  const bool isLoneFile = operands.size() == 1 && !given.has("pid") &&
                          std::filesystem::is_regular_file(operands.front(), ignored);
  const bool isMisspelt =
      operands.size() > 1 && !std::filesystem::exists(operands.front(), ignored);
  if (isLoneFile || (!byName.contains(operands.front()) && !isMisspelt)) return nullptr;
  const Command* command = commands::choose("command", operands.front(), byName);
  operands.erase(operands.begin());
  return command;
}

commands::ExitStatus print(const std::string& text) {
  std::cout << text;
  return commands::Analysed;
}

commands::ExitStatus parseAndRun(const Strings& words) {
  if (words.empty()) {
    std::cerr << helpForNewcomer();
    return commands::WrongUsage;
  }
  Arguments given = split(words);
  if (given.has("version")) return print("jdump-analyze " JDUMP_VERSION "\n");
  const Command* named = takeCommand(given);
  if (given.has("help")) return print(named != nullptr ? helpFor(*named) : helpForAll());
  const Command& command = named != nullptr ? *named : commands::allCommands().front();
  for (const auto& [name, values] : given.options) {
    if (namesOfCommandsWith(name, {&command, 1}).empty())
      throw UsageError(fmt::format("--{} is not for {}, but for {}", name, command.name,
                                   namesOfCommandsWith(name, commands::allCommands())));
  }
  return command.run(given);
}

}  // namespace

commands::ExitStatus runCommandLine(const Strings& words) {
  try {
    return parseAndRun(words);
  } catch (const UsageError& error) {
    commands::printMessage(std::string(error.what()) + " (see --help)");
    return commands::WrongUsage;
  } catch (const std::exception& error) {
    commands::printMessage(error.what());
    return commands::NotAnalysed;
  }
}

}  // namespace jdump::cli
