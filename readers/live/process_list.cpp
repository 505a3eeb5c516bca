#include "readers/live/process_list.h"

#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <sstream>

namespace jdump::readers::live {
namespace {

std::vector<std::string> wordsIn(const std::string& text) {
  std::istringstream words(text);
  return {std::istream_iterator<std::string>(words), {}};
}

std::optional<ListedProcess> readListed(TaskId id, double uptime) {
  // The fields of "stat" that follow the name, which may have spaces and brackets.
  enum Field : std::size_t { Parent = 1, StartTime = 19, ResidentPages = 21 };
  const std::string stat = readProcFile(pathInProc(id, "stat")).value_or("");
  const std::size_t nameBegins = stat.find('(') + 1;
  const std::size_t nameEnds = stat.rfind(')');
  if (nameEnds == std::string::npos) return std::nullopt;
  const std::vector<std::string> fields = wordsIn(stat.substr(nameEnds + 1));
  if (fields.size() <= ResidentPages) return std::nullopt;
  const double started = std::stod(fields[StartTime]) / static_cast<double>(sysconf(_SC_CLK_TCK));
  ListedProcess process{
      id,
      std::stoi(fields[Parent]),
      id,
      stat.substr(nameBegins, nameEnds - nameBegins),
      {},
      std::chrono::seconds(static_cast<std::int64_t>(std::max(uptime - started, 0.0))),
      std::stoull(fields[ResidentPages]) * static_cast<unsigned>(getpagesize())};
  std::ifstream status(pathInProc(id, "status"));
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with("NSpid:")) process.innerId = std::stoi(wordsIn(line).back());
  }
  std::ifstream commandLine(pathInProc(id, "cmdline"));
  for (std::string word; std::getline(commandLine, word, '\0');) {
    process.arguments.push_back(word);
  }
  return process;
}

}  // namespace

std::vector<ListedProcess> listProcesses() {
  double uptime = 0;
  std::ifstream("/proc/uptime") >> uptime;
  std::vector<ListedProcess> all;
  std::error_code error;
  for (std::filesystem::directory_iterator entry("/proc", error), end; !error && entry != end;
       entry.increment(error)) {
    TaskId id = 0;
    if (!(std::istringstream(entry->path().filename().string()) >> id)) continue;
    if (auto process = readListed(id, uptime)) all.push_back(std::move(*process));
  }
  std::ranges::sort(all, {}, &ListedProcess::id);
  return all;
}

}  // namespace jdump::readers::live
