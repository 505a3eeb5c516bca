#pragma once

#include <re2/re2.h>

#include <string_view>

namespace jdump::runtime {

/// A regular expression that matches bytes, since a log is in the encoding of whichever machine
/// wrote it.
class Pattern : public RE2 {
 public:
  explicit Pattern(const char* text) : RE2(text, RE2::Latin1) {}
};

/// In Debian 13, RE2's own view of a string cannot be made from a std::string_view. The two
/// functions below are RE2's, but take one.
inline re2::StringPiece pieceOf(std::string_view text) { return {text.data(), text.size()}; }

template <typename... Groups>
bool partialMatch(std::string_view text, const RE2& pattern, const Groups&... groups) {
  return RE2::PartialMatch(pieceOf(text), pattern, groups...);
}

template <typename... Groups>
bool fullMatch(std::string_view text, const RE2& pattern, const Groups&... groups) {
  return RE2::FullMatch(pieceOf(text), pattern, groups...);
}

}  // namespace jdump::runtime
