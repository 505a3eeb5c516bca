#include "test/support/jstack_text.h"

#include <algorithm>

#include "test/support/command.h"

namespace jdump::test {
namespace {

void replaceFirst(std::string& text, std::string_view from, std::string_view to) {
  if (const auto at = text.find(from); at != std::string::npos) text.replace(at, from.size(), to);
}

/// Evens out two flaws of jstack: it garbles some characters beyond ASCII, and loses a line end.
std::vector<std::string> mendedLines(const std::string& text) {
  std::vector<std::string> lines;
  for (std::string line : linesOf(text)) {
    std::erase_if(line, [](unsigned char c) { return c > '~'; });
    for (std::size_t tab = 0; (tab = line.find('\t', 1)) != std::string::npos; line.erase(0, tab)) {
      lines.push_back(line.substr(0, tab));
    }
    lines.push_back(line);
  }
  return lines;
}

}  // namespace

std::map<std::int64_t, JstackThread> parseJstack(const std::string& text) {
  std::map<std::int64_t, JstackThread> threads;
  JstackThread ignored;
  JstackThread* thread = &ignored;
  for (const std::string& line : mendedLines(text)) {
    if (line.starts_with('"')) {
      const std::size_t id = line.rfind("\" #");
      thread = id != std::string::npos ? &threads[std::stoll(line.substr(id + 3))] : &ignored;
    } else if (line.starts_with("\t- <")) {
      thread->synchronizers.push_back(line);
      std::sort(thread->synchronizers.begin(), thread->synchronizers.end());
    } else if ((line.starts_with('\t') && line != "\t- None") ||
               line.starts_with("   java.lang.Thread.State")) {
      thread->lines.push_back(line);
    }
  }
  return threads;
}

std::vector<std::string> inOldJstackTerms(std::vector<std::string> lines) {
  std::erase(lines, "\t- waiting on <no object reference available>");
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const bool isInWait = i > 0 && lines[i - 1].starts_with("\tat java.lang.Object.wait(");
    replaceFirst(lines[i], "waiting to re-lock in wait()", isInWait ? "waiting on" : "locked");
  }
  return lines;
}

std::vector<std::string> withoutAddresses(std::vector<std::string> lines) {
  constexpr std::size_t kLength = std::string_view("<0x0123456789abcdef>").size();
  for (std::string& line : lines) {
    if (const auto at = line.find("<0x"); at != std::string::npos) line.erase(at, kLength);
  }
  return lines;
}

}  // namespace jdump::test
