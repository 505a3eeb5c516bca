#include "hotspot/error_log/log_text.h"

#include "spi/failure.h"
#include "spi/limits.h"

namespace jdump::hotspot {
namespace {

bool isTitle(std::string_view line) {
  return line.starts_with("# A fatal error has been detected by the Java Runtime Environment") ||
         line.starts_with("# There is insufficient memory for the Java Runtime Environment");
}

/// Without what terminals, web pages and editors add: colours, hard spaces, a byte order mark.
std::string plain(std::string_view file) {
  std::string text(file);
  RE2::GlobalReplace(&text, Pattern(R"(\x1b\[[\d;]*m|\xef\xbb\xbf)"), "");
  RE2::GlobalReplace(&text, Pattern(R"(\xc2\xa0)"), " ");
  return text;
}

std::vector<std::string_view> linesOf(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    std::string_view line = text.substr(0, end);
    text.remove_prefix(std::min(end + 1, text.size()));
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    line = line.substr(0, line.find_last_not_of(" \t") + 1);
    if (!line.empty()) lines.push_back(line);
  }
  return lines;
}

}  // namespace

bool LogText::isLog(std::string_view file) {
  const std::string beginning = plain(file.substr(0, spi::limits::kLogPreamble));
  const auto lines = linesOf(beginning);
  return std::any_of(lines.begin(), lines.end(), isTitle);
}

LogText::LogText(std::string_view file) {
  if (file.size() > spi::limits::kLogSize)
    spi::overLimit("it is a log of more than {} MiB", spi::limits::kLogSize >> 20);
  text_ = plain(file);
  bool hasBody = false;
  for (const std::string_view line : linesOf(text_)) {
    // What was pasted above the log may be its own summary.
    if (isTitle(line) && hasBody) {
      isFollowed_ = true;
      break;
    }
    if (isTitle(line)) lines_.clear();
    if (lines_.empty() && !isTitle(line)) continue;
    hasBody = hasBody || line.find("T H R E A D") != std::string_view::npos;
    lines_.push_back(line);
  }
}

LogText::Lines LogText::summary() const {
  return {lines_.begin(), std::find_if(lines_.begin(), lines_.end(), [](std::string_view line) {
            return !line.starts_with('#');
          })};
}

bool LogText::has(std::string_view heading) const {
  return std::any_of(lines_.begin(), lines_.end(),
                     [&](std::string_view line) { return line.starts_with(heading); });
}

LogText::Lines LogText::after(std::string_view heading, bool (*belongs)(std::string_view)) const {
  const auto found = std::find_if(lines_.begin(), lines_.end(),
                                  [&](std::string_view line) { return line.starts_with(heading); });
  if (found == lines_.end()) return {};
  return {found + 1, std::find_if_not(found + 1, lines_.end(), belongs)};
}

}  // namespace jdump::hotspot
