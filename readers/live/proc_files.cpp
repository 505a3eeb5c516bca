#include "readers/live/proc_files.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <set>
#include <sstream>

#include "readers/files/mapped_file.h"

namespace jdump::readers::live {
namespace {

/// Removes what comes before the separator, and the separator, and returns the former.
std::string_view takeUntil(std::string_view& text, char separator) {
  const std::string_view taken = text.substr(0, text.find(separator));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::uint64_t leadingNumber(std::string_view text, int base) {
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

// "7f00-7f10 r-xp 00001000 08:01 1234    /usr/lib/libc.so.6". The other lines of smaps begin with
// a capital.
std::optional<Mapping> parseMapping(std::string_view line) {
  if (line.empty() || std::isupper(line.front()) != 0) return std::nullopt;
  Mapping mapping;
  mapping.range.begin = leadingNumber(takeUntil(line, '-'), 16);
  mapping.range.end = leadingNumber(takeUntil(line, ' '), 16);
  const std::string_view access = takeUntil(line, ' ');
  const auto allows = [&](char letter) { return access.find(letter) != std::string_view::npos; };
  mapping.isReadable = allows('r');
  mapping.isWritable = allows('w');
  mapping.isExecutable = allows('x');
  mapping.isShared = allows('s');
  mapping.fileOffset = leadingNumber(takeUntil(line, ' '), 16);
  takeUntil(line, ' ');
  mapping.inode = leadingNumber(takeUntil(line, ' '), 10);
  mapping.path = line.substr(std::min(line.find_first_not_of(' '), line.size()));
  mapping.hasFile = mapping.path.starts_with('/');
  return mapping;
}

std::optional<std::set<std::string>> inodesOfSockets(TaskId process) {
  constexpr std::string_view kSocket = "socket:[";
  std::set<std::string> inodes;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(pathInProc(process, "fd"), error), end;
       !error && entry != end; entry.increment(error)) {
    std::error_code closed;
    const std::string target = std::filesystem::read_symlink(entry->path(), closed);
    if (target.starts_with(kSocket))
      inodes.insert(target.substr(kSocket.size(), target.size() - kSocket.size() - 1));
  }
  return error ? std::nullopt : std::optional(inodes);
}

std::vector<TaskId> numbersIn(const std::string& folder) {
  std::vector<TaskId> numbers;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (const std::uint64_t number = leadingNumber(entry->path().filename().native(), 10))
      numbers.push_back(static_cast<TaskId>(number));
  }
  return numbers;
}

}  // namespace

std::string pathOfThread(TaskId process, TaskId thread, std::string_view name) {
  return fmt::format("/proc/{}/task/{}/{}", process, thread, name);
}

std::string pathInProc(TaskId process, std::string_view name) {
  return fmt::format("/proc/{}/{}", process, name);
}

std::optional<std::string> readProcFile(const std::string& path) {
  const int number = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (number < 0) return std::nullopt;
  const Descriptor file(number);
  std::string text;
  std::array<char, 4096> piece{};
  ssize_t size = 0;
  while ((size = read(number, piece.data(), piece.size())) > 0) {
    text.append(piece.data(), static_cast<std::size_t>(size));
  }
  return size == 0 ? std::optional(std::move(text)) : std::nullopt;
}

std::string statusField(std::string_view status, std::string_view name) {
  const std::string label = fmt::format("\n{}:\t", name);
  const std::size_t at = status.find(label);
  if (at == std::string_view::npos) return "";
  status.remove_prefix(std::min(status.find_first_not_of(' ', at + label.size()), status.size()));
  return std::string(status.substr(0, status.find_first_of(" \t\n")));
}

std::vector<Mapping> parseMappings(std::string_view text) {
  std::vector<Mapping> mappings;
  while (!text.empty()) {
    auto mapping = parseMapping(takeUntil(text, '\n'));
    // A running process may change its mappings between two reads of the list.
    if (mapping && (mappings.empty() || mappings.back().range.end <= mapping->range.begin))
      mappings.push_back(std::move(*mapping));
  }
  return mappings;
}

const Mapping* mappingAt(const std::vector<Mapping>& mappings, Address address) {
  const auto found = std::ranges::upper_bound(mappings, address, {},
                                              [](const Mapping& each) { return each.range.end; });
  return found != mappings.end() && found->range.contains(address) ? &*found : nullptr;
}

std::vector<spi::AddressRange> rangesNotToDump(TaskId process) {
  const std::string whole = readProcFile(pathInProc(process, "smaps")).value_or("");
  std::vector<spi::AddressRange> ranges;
  spi::AddressRange current;
  for (std::string_view text = whole; !text.empty();) {
    const std::string_view line = takeUntil(text, '\n');
    if (const auto mapping = parseMapping(line)) current = mapping->range;
    if (line.starts_with("VmFlags:") && line.find(" dd") != std::string_view::npos)
      ranges.push_back(current);
  }
  return ranges;
}

std::uint64_t memoryInUse(TaskId process) {
  const std::string status = readProcFile(pathInProc(process, "status")).value_or("");
  return 1024 * (leadingNumber(statusField(status, "VmRSS"), 10) +
                 leadingNumber(statusField(status, "VmSwap"), 10));
}

// Under chroot, as opposed to in a container, the kernel already gives paths from our root.
std::optional<std::string> rootOf(TaskId process) {
  std::error_code ignored;
  const std::string link = pathInProc(process, "root");
  return std::filesystem::read_symlink(link, ignored) == "/" ? std::optional(link) : std::nullopt;
}

std::uint64_t numberAfter(std::string_view label, const std::string& text) {
  constexpr std::uint64_t kUnlimited = std::uint64_t{1} << 60;
  const std::size_t at = text.find(label);
  const std::uint64_t number =
      at != std::string::npos ? std::strtoull(&text[at + label.size()], nullptr, 10) : 0;
  return number < kUnlimited ? number : 0;
}

std::vector<TaskId> listProcessIds() { return numbersIn("/proc"); }

std::vector<TaskId> listThreads(TaskId process) { return numbersIn(pathInProc(process, "task")); }

bool hasEnded(TaskId process, TaskId thread) {
  const std::string state =
      statusField(readProcFile(pathOfThread(process, thread, "status")).value_or(""), "State");
  return state.empty() || state == "Z" || state == "X";
}

// "stat" counts in ticks of 10 ms, which is more than a worker may need for many tasks.
std::optional<std::chrono::microseconds> cpuTimeOf(TaskId process, TaskId thread) {
  const auto counts = readProcFile(pathOfThread(process, thread, "schedstat"));
  if (!counts) return std::nullopt;
  return std::chrono::microseconds(leadingNumber(*counts, 10) / 1000);
}

std::optional<std::chrono::microseconds> cpuTimeOf(TaskId process) {
  clockid_t clock{};
  timespec time{};
  if (clock_getcpuclockid(process, &clock) != 0 || clock_gettime(clock, &time) != 0)
    return std::nullopt;
  return std::chrono::seconds(time.tv_sec) + std::chrono::microseconds(time.tv_nsec / 1000);
}

// The tables have all sockets of the network namespace, and the listening ones first.
std::optional<TcpSockets> tcpSocketsOf(TaskId process) {
  constexpr std::string_view kListening = "0A";
  constexpr std::size_t kInodeColumn = 9;
  constexpr std::size_t kMostLines = 100'000;
  const auto inodes = inodesOfSockets(process);
  if (!inodes) return std::nullopt;
  const auto afterColon = [](const std::string& pair) {
    return leadingNumber(pair.substr(pair.find(':') + 1), 16);
  };
  std::set<std::uint64_t> ports;
  std::vector<backend::SocketBacklog> backlogs;
  for (const std::string_view name : {"net/tcp", "net/tcp6"}) {
    std::ifstream table(pathInProc(process, name));
    std::string line;
    for (std::size_t count = 0; !inodes->empty() && count < kMostLines && std::getline(table, line);
         ++count) {
      std::istringstream words(line);
      const std::vector<std::string> columns{std::istream_iterator<std::string>(words), {}};
      if (columns.size() <= kInodeColumn || !inodes->contains(columns[kInodeColumn])) continue;
      if (columns[3] == kListening) {
        ports.insert(afterColon(columns[1]));
      } else if (const std::uint64_t unsent = leadingNumber(columns[4], 16)) {
        backlogs.push_back({static_cast<std::uint16_t>(afterColon(columns[1])),
                            static_cast<std::uint16_t>(afterColon(columns[2])), unsent,
                            afterColon(columns[4])});
      }
    }
  }
  return TcpSockets{{ports.begin(), ports.end()}, std::move(backlogs)};
}

}  // namespace jdump::readers::live
