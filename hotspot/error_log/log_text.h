#pragma once

#include <re2/re2.h>

#include <algorithm>
#include <span>
#include <string_view>
#include <vector>

#include "model/backend.h"

namespace jdump::hotspot {

/// It matches bytes, since a log is in the encoding of whichever machine wrote it.
class Pattern : public RE2 {
 public:
  explicit Pattern(const char* text) : RE2(text, RE2::Latin1) {}
};

/// The lines of an hs_err log, without the blanks around them or whatever was pasted above.
class LogText : public backend::Pinned {
 public:
  using Lines = std::span<const std::string_view>;

  static bool isLog(std::string_view file);
  explicit LogText(std::string_view file);

  Lines all() const { return lines_; }
  /// The lines that begin with "#", which the VM also prints to its standard output.
  Lines summary() const;
  /// Those after the first line that begins with `heading`, while they pass.
  Lines after(std::string_view heading, bool (*belongs)(std::string_view)) const;
  bool has(std::string_view heading) const;
  bool isFollowedByAnother() const { return isFollowed_; }

 private:
  std::string text_;
  std::vector<std::string_view> lines_;
  bool isFollowed_ = false;
};

/// Takes the groups of the first line that has the pattern.
template <typename... Groups>
bool findIn(LogText::Lines lines, const Pattern& pattern, const Groups&... groups) {
  return std::any_of(lines.begin(), lines.end(), [&](std::string_view line) {
    return RE2::PartialMatch(line, pattern, groups...);
  });
}

}  // namespace jdump::hotspot
