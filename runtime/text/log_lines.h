#pragma once

#include <re2/re2.h>

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// What the readers of a VM's text files share.
namespace jdump::runtime {

/// It matches bytes, since a log is in the encoding of whichever machine wrote it.
class Pattern : public RE2 {
 public:
  explicit Pattern(const char* text) : RE2(text, RE2::Latin1) {}
};

using Lines = std::span<const std::string_view>;

/// Without what terminals, web pages and editors add: colours, hard spaces, a byte order mark.
/// Throws if the file is over the limit.
std::string plainText(std::string_view file);
/// Those that are not blank, without the blanks around them.
std::vector<std::string_view> linesOf(std::string_view text);
/// Whether a line passes that is near enough to the file's beginning to be a log's first. `word` is
/// in every title, and spares most files the search.
bool hasTitle(std::string_view file, std::string_view word, bool (*isTitle)(std::string_view));

/// Takes the groups of the first line that has the pattern.
template <typename... Groups>
bool findIn(Lines lines, const Pattern& pattern, const Groups&... groups) {
  return std::any_of(lines.begin(), lines.end(), [&](std::string_view line) {
    return RE2::PartialMatch(line, pattern, groups...);
  });
}

std::optional<std::string> textIn(Lines lines, const char* pattern);

/// In C's notation.
template <typename Number>
std::optional<Number> numberIn(Lines lines, const char* pattern) {
  Number number = 0;
  return findIn(lines, Pattern(pattern), RE2::CRadix(&number)) ? std::optional(number)
                                                               : std::nullopt;
}

}  // namespace jdump::runtime
