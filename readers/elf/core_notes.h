#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jdump/image.h"
#include "readers/elf/capture_note.h"
#include "readers/elf/elf.h"
#include "readers/slim/contents.h"
#include "spi/architecture.h"
#include "spi/memory.h"
#include "spi/signals.h"

namespace jdump::readers {

struct FileMapping {
  spi::AddressRange range;
  std::uint64_t fileOffset = 0;
  std::string path;
};

/// What Linux and gcore say of a process in a core's notes.
struct CoreNotes {
  void add(const elf::Note& note, const spi::Architecture& architecture);
  /// Call it once, after all notes have been added.
  void settleCpuTimes();

  std::optional<std::int32_t> processId;
  std::optional<std::chrono::microseconds> cpuTime;
  /// The thread that took the signal is first.
  std::vector<ImageThread> threads;
  /// In the order of their addresses.
  std::vector<FileMapping> files;
  std::optional<spi::SignalInfo> signal;
  std::optional<Address> vdso;
  std::optional<SlimContents> slim;
  std::optional<std::vector<std::uint16_t>> listeningPorts;
  std::vector<backend::SocketBacklog> backlogs;
  std::optional<backend::ProcessCounts> counts;
  std::optional<std::int32_t> exitStatus;

 private:
  /// It follows the notes of the threads.
  void add(const CaptureNote& note);
};

}  // namespace jdump::readers
