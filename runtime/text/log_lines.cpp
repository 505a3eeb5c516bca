#include "runtime/text/log_lines.h"

#include "spi/failure.h"
#include "spi/limits.h"

namespace jdump::runtime {

std::string plainText(std::string_view file) {
  if (file.size() > spi::limits::kLogSize)
    spi::overLimit("it is a log of more than {} MiB", spi::limits::kLogSize >> 20);
  std::string text(file);
  RE2::GlobalReplace(&text, Pattern(R"(\xef\xbb\xbf)"), "");
  RE2::GlobalReplace(&text, Pattern(R"(\xc2\xa0)"), " ");
  RE2::GlobalReplace(&text, Pattern(R"(\r\n?)"), "\n");
  // Inside a line, a colour may be part of a thread's name.
  RE2::GlobalReplace(&text, Pattern(R"((?m)^( *\x1b\[[\d;]*m)+|(\x1b\[[\d;]*m *)+$)"), "");
  return text;
}

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find('\n'), text.size());
    std::string_view line = text.substr(0, end);
    text.remove_prefix(std::min(end + 1, text.size()));
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (!line.empty()) lines.push_back(line);
  }
  return lines;
}

bool hasTitle(std::string_view file, std::string_view word, bool (*isTitle)(std::string_view)) {
  const std::string_view beginning = file.substr(0, spi::limits::kLogPreamble);
  return beginning.find(word) != std::string_view::npos &&
         std::ranges::any_of(linesOf(plainText(beginning)), isTitle);
}

std::optional<std::string> textIn(Lines lines, const char* pattern) {
  std::string text;
  return findIn(lines, Pattern(pattern), &text) ? std::optional(text) : std::nullopt;
}

}  // namespace jdump::runtime
