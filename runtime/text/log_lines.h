#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/text/pattern.h"

// What the readers of a VM's text files share.
namespace jdump::runtime {

using Lines = std::span<const std::string_view>;

/// The first line of a kind of log.
struct Title {
  bool matches(std::string_view line) const;

  /// Is in every title, and spares most files and lines the search.
  std::string_view word;
  /// For the beginning of the line.
  Pattern pattern;
};

/// The file's text without what terminals, web pages, editors and build tools add: colours, hard
/// spaces, a byte order mark, and a prefix on each line such as the title has. Throws if the file
/// is over the limit.
std::string plainText(std::string_view file, const Title& title);
/// The lines that are not blank, without the blanks around them.
std::vector<std::string_view> linesOf(std::string_view text);
/// Whether the title is near enough to the file's beginning to be a log's first line.
bool hasTitle(std::string_view file, const Title& title);

/// Fills `groups` from the first line that matches the pattern. False if no line does.
template <typename... Groups>
bool findIn(Lines lines, const Pattern& pattern, const Groups&... groups) {
  return std::any_of(lines.begin(), lines.end(),
                     [&](std::string_view line) { return partialMatch(line, pattern, groups...); });
}

std::optional<std::string> textIn(Lines lines, const char* pattern);

/// The first match's group as a number, in C's notation: decimal, octal or hexadecimal.
template <typename Number>
std::optional<Number> numberIn(Lines lines, const char* pattern) {
  Number number = 0;
  return findIn(lines, Pattern(pattern), RE2::CRadix(&number)) ? std::optional(number)
                                                               : std::nullopt;
}

}  // namespace jdump::runtime
