#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "spi/memory.h"

// What /proc says of a running process. None of it disturbs the process.
#include "model/backend.h"

namespace jdump::readers::live {

/// A process or a thread, as this process's pid namespace numbers it.
using TaskId = std::int32_t;

struct Mapping {
  /// Whether its bytes stay as they are while the process runs.
  bool isConstant() const { return hasFile && !isWritable && !isMemoryFile(); }
  /// Whether its file is only a name for shared memory, as ZGC's heap is.
  bool isMemoryFile() const { return isShared && path.ends_with(" (deleted)"); }

  spi::AddressRange range;
  bool isReadable = false;
  bool isWritable = false;
  bool isExecutable = false;
  bool isShared = false;
  bool hasFile = false;
  std::uint64_t fileOffset = 0;
  std::uint64_t inode = 0;
  std::string path;
};

std::string pathInProc(TaskId process, std::string_view name);
std::string pathOfThread(TaskId process, TaskId thread, std::string_view name);
/// None if it cannot be read, and errno then says why.
std::optional<std::string> readProcFile(const std::string& path);
/// The first word of that field of a "status" file; empty if there is none.
std::string statusField(std::string_view status, std::string_view name);
/// 0 for a word, such as "max" or "unlimited", and for the number that stands for that.
std::uint64_t numberAfter(std::string_view label, const std::string& text);

/// In ascending order, from the text of "maps" or "smaps".
std::vector<Mapping> parseMappings(std::string_view text);
/// Null if nothing is mapped there.
const Mapping* mappingAt(const std::vector<Mapping>& mappings, Address address);
/// The ranges that the process has asked to keep out of cores.
std::vector<spi::AddressRange> rangesNotToDump(TaskId process);

/// The bytes that it has in memory and in swap.
std::uint64_t memoryInUse(TaskId process);

/// The folder under which the files that it has mapped are found; none if their paths are ours.
std::optional<std::string> rootOf(TaskId process);

std::vector<TaskId> listProcessIds();
/// Empty once the process has ended.
std::vector<TaskId> listThreads(TaskId process);
/// Whether the thread is gone, or has ended and is only waiting to be reaped.
bool hasEnded(TaskId process, TaskId thread);
std::optional<std::chrono::microseconds> cpuTimeOf(TaskId process, TaskId thread);
std::optional<std::chrono::microseconds> cpuTimeOf(TaskId process);
struct TcpSockets {
  std::vector<std::uint64_t> listeningPorts;
  /// Of the connections that have unsent bytes.
  std::vector<backend::SocketBacklog> backlogs;
};

/// None if the process's files cannot be listed.
std::optional<TcpSockets> tcpSocketsOf(TaskId process);

}  // namespace jdump::readers::live
