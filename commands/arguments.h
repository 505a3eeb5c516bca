#pragma once

#include <chrono>
#include <filesystem>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace jdump::commands {

using Strings = std::vector<std::string>;

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// "; did you mean 'threads'?", or nothing if no choice is close.
std::string suggestionFor(std::string_view given, const Strings& choices);
/// Throws, with the choice that was probably meant or else with all.
[[noreturn]] void reject(std::string_view what, std::string_view given, const Strings& choices);

template <typename T>
T choose(std::string_view what, const std::string& given, const std::map<std::string, T>& choices) {
  if (const auto found = choices.find(given); found != choices.end()) return found->second;
  Strings names;
  for (const auto& choice : choices) {
    names.push_back(choice.first);
  }
  reject(what, given, names);
}

/// None unless all of the text is the number.
std::optional<std::uint64_t> parseNumber(std::string_view text, int base);

/// What a command was given. Its functions throw UsageError on wrong usage.
struct Arguments {
  bool has(const std::string& name) const { return options.contains(name); }
  Strings all(const std::string& name) const { return has(name) ? options.at(name) : Strings(); }
  std::optional<std::string> text(const std::string& name) const {
    return has(name) ? std::optional(options.at(name).front()) : std::nullopt;
  }
  Strings commaSeparated(const std::string& name) const;
  std::optional<std::filesystem::path> directory(const std::string& name) const;
  std::optional<std::chrono::milliseconds> duration(const std::string& name) const;
  std::size_t number(const std::string& name, std::size_t byDefault, std::size_t least,
                     std::size_t most) const;

  /// Without the command's name.
  Strings operands;
  /// The values of each, by its long name. A flag has none.
  std::map<std::string, Strings> options;
};

}  // namespace jdump::commands
