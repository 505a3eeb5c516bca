#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jdump/image.h"
#include "readers/elf.h"
#include "spi/architecture.h"
#include "spi/memory.h"

namespace jdump::readers {

struct FileMapping {
  spi::AddressRange range;
  std::uint64_t fileOffset = 0;
  std::string path;
};

/// The start of Linux's siginfo_t.
struct SignalInfo {
  static constexpr std::size_t kSize = 24;
  static SignalInfo decode(elf::Bytes bytes);

  std::int32_t number = 0;
  std::int32_t code = 0;
  /// These two share their bytes; the code says which is meant.
  std::int32_t sender = 0;
  Address address = 0;
};

/// What Linux and gcore say of a process in a core's notes.
struct CoreNotes {
  void add(const elf::Note& note, const spi::Architecture& architecture);

  std::optional<std::int32_t> processId;
  /// The thread that took the signal is first.
  std::vector<ImageThread> threads;
  std::vector<FileMapping> files;
  std::optional<SignalInfo> signal;
  std::optional<Address> vdso;
};

}  // namespace jdump::readers
