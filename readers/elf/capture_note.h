#pragma once

#include <map>

#include "model/backend.h"
#include "readers/elf/elf.h"

namespace jdump::readers {

/// What /proc said of a process, and no core of the kernel's has. docs/slim.md has its format.
struct CaptureNote {
  static constexpr std::string_view kOwner = "JDUMP-PROC";
  static constexpr std::uint32_t kNoteType = 1;

  /// None if the note is damaged.
  static std::optional<CaptureNote> decode(elf::Bytes note);
  std::string encode() const;

  /// By the thread's id, the milliseconds since it last ran.
  std::map<std::uint64_t, std::uint64_t> sinceLastRun;
  /// The TCP ports on which the process listened; none if they could not be read.
  std::optional<std::vector<std::uint64_t>> listeningPorts;
  std::vector<backend::SocketBacklog> backlogs;
};

/// The kernel's counts of the process's memory, threads and files.
struct CountsNote {
  static constexpr std::string_view kOwner = "JDUMP-SIZE";
  static constexpr std::uint32_t kNoteType = 1;

  /// None if the note is damaged.
  static std::optional<backend::ProcessCounts> decode(elf::Bytes note);
  static std::string encode(const backend::ProcessCounts& counts);
};

/// The status with which the process was exiting, as four bytes.
struct ExitNote {
  static constexpr std::string_view kOwner = "JDUMP-EXIT";
  static constexpr std::uint32_t kNoteType = 1;
};

}  // namespace jdump::readers
