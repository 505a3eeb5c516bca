#include "readers/live/process_list.h"

#include <unistd.h>

#include <fstream>
#include <iterator>
#include <sstream>

namespace jdump::readers::live {
namespace {

std::vector<std::string> wordsIn(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

}  // namespace

std::optional<ListedProcess> ListedProcess::read(TaskId id) {
  // The fields of "stat" that follow the name, which may have spaces and brackets.
  enum Field : std::size_t { State, Parent, Threads = 17, StartTime = 19, ResidentPages = 21 };
  const std::string stat = readProcFile(pathInProc(id, "stat")).value_or("");
  const std::size_t nameBegins = stat.find('(') + 1;
  const std::size_t nameEnds = stat.rfind(')');
  if (nameEnds == std::string::npos) return std::nullopt;
  const std::vector<std::string> fields = wordsIn(stat.substr(nameEnds + 1));
  if (fields.size() <= ResidentPages || fields[State] == "Z") return std::nullopt;
  return ListedProcess{id,
                       std::stoi(fields[Parent]),
                       stat.substr(nameBegins, nameEnds - nameBegins),
                       std::stoull(fields[Threads]),
                       std::stoull(fields[ResidentPages]) * static_cast<unsigned>(getpagesize()),
                       std::stoull(fields[StartTime])};
}

std::chrono::seconds ListedProcess::age() const {
  const std::uint64_t uptime = numberAfter("", readProcFile("/proc/uptime").value_or(""));
  const std::uint64_t started = startTime / static_cast<std::uint64_t>(sysconf(_SC_CLK_TCK));
  return std::chrono::seconds(uptime - std::min(uptime, started));
}

TaskId ListedProcess::innerId() const {
  std::ifstream status(pathInProc(id, "status"));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("NSpid:")) return std::stoi(wordsIn(line).back());
  }
  return id;
}

std::vector<std::string> ListedProcess::arguments() const {
  std::vector<std::string> words;
  std::ifstream commandLine(pathInProc(id, "cmdline"));
  for (std::string word; std::getline(commandLine, word, '\0');) {
    words.push_back(word);
  }
  return words;
}

}  // namespace jdump::readers::live
