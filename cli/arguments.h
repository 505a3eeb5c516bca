#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

// Splits the command line into options and operands. options.h gives them their meaning.
namespace jdump::cli {

using Strings = std::vector<std::string>;

struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::string helpText();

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

/// Its functions throw UsageError on wrong usage.
class Arguments {
 public:
  explicit Arguments(const Strings& words);

  const Strings& operands() const { return operands_; }
  bool has(const std::string& name) const { return values_.contains(name); }
  Strings all(const std::string& name) const { return has(name) ? values_.at(name) : Strings(); }
  std::optional<std::string> text(const std::string& name) const {
    return has(name) ? std::optional(values_.at(name).front()) : std::nullopt;
  }
  Strings commaSeparated(const std::string& name) const;
  std::optional<std::filesystem::path> directory(const std::string& name) const;
  /// Throws if any of those options was given.
  void refuse(const Strings& names, std::string_view why) const;

 private:
  std::map<std::string, Strings> values_;
  Strings operands_;
};

}  // namespace jdump::cli
