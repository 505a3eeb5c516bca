#include "commands/arguments.h"

#include <fmt/format.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/edit_distance.h>

#include <charconv>
#include <cmath>
#include <sstream>

namespace jdump::commands {

std::string suggestionFor(std::string_view given, const Strings& choices) {
  constexpr std::size_t kShortestAbbreviation = 3;
  std::string nearest;
  std::size_t least = std::min<std::size_t>(given.size() / 2, 2) + 1;
  for (const std::string& choice : choices) {
    const bool abbreviates = given.find_first_not_of('-') + kShortestAbbreviation <= given.size() &&
                             choice.starts_with(given);
    const std::size_t distance = llvm::ComputeEditDistance<char>({given.data(), given.size()},
                                                                 {choice.data(), choice.size()});
    if (const std::size_t cost = abbreviates ? 1 : distance; cost < least) {
      least = cost;
      nearest = choice;
    }
  }
  return nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest);
}

void reject(std::string_view what, std::string_view given, const Strings& choices) {
  const std::string suggestion = suggestionFor(given, choices);
  throw UsageError(fmt::format(
      "'{}' is not a {}{}", given, what,
      suggestion.empty() ? fmt::format("; choose from {}", fmt::join(choices, ", ")) : suggestion));
}

std::optional<std::uint64_t> parseNumber(std::string_view text, int base) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

Strings Arguments::commaSeparated(const std::string& name) const {
  Strings items;
  for (const std::string& list : all(name)) {
    std::istringstream stream(list + ",");
    for (std::string item; std::getline(stream, item, ',');) {
      items.push_back(item);
    }
  }
  return items;
}

std::optional<std::filesystem::path> Arguments::directory(const std::string& name) const {
  const auto path = text(name);
  std::error_code ignored;
  if (path && !std::filesystem::is_directory(*path, ignored))
    throw UsageError(fmt::format("--{} {}: there is no such directory", name, *path));
  return path;
}

std::optional<std::chrono::milliseconds> Arguments::duration(const std::string& name) const {
  constexpr double kLongest = 7 * 24 * 60 * 60;
  static const std::map<std::string_view, double> kUnits{
      {"", 1}, {"ms", 0.001}, {"s", 1}, {"m", 60}, {"h", 3600}};
  const auto given = text(name);
  if (!given) return std::nullopt;
  double count = 0;
  const auto [end, error] = std::from_chars(given->data(), given->data() + given->size(), count);
  const auto unit = kUnits.find(end);
  if (error != std::errc() || unit == kUnits.end() || !(count >= 0) ||
      count * unit->second > kLongest)
    throw UsageError("--" + name + " takes seconds, such as 5 or 0.5, or minutes, such as 20m");
  return std::chrono::milliseconds(std::llround(count * unit->second * 1000));
}

std::size_t Arguments::number(const std::string& name, std::size_t byDefault, std::size_t least,
                              std::size_t most) const {
  const auto given = text(name);
  const auto value = given ? parseNumber(*given, 10) : byDefault;
  if (!value || *value < least || *value > most)
    throw UsageError(fmt::format("--{} takes a number from {} to {}", name, least, most));
  return *value;
}

}  // namespace jdump::commands
