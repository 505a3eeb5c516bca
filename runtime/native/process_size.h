#pragma once

#include "runtime/native/resident_pages.h"
#include "spi/jvm.h"

namespace jdump::runtime {

/// The parts of a process's memory, as far as a core holds them.
struct ProcessRanges {
  ProcessRanges(const spi::Process& process, const spi::Jvm& jvm);

  std::vector<spi::AddressRange> heap;
  /// All other memory that is private, and of no file.
  std::vector<spi::AddressRange> outside;
};

/// ZGC maps its heap several times.
std::uint64_t residentHeapOf(const ProcessRanges& ranges, const ResidentPages& resident,
                             const spi::Jvm& jvm);
/// What is resident of libraries and other files. For a core that is a guess from their sizes.
std::uint64_t residentFilesOf(const spi::Process& process);
/// All but the resident size, unless a capture has recorded that.
ProcessSize knownSizeOf(const spi::Process& process, const spi::Jvm& jvm);

/// Fills in Health::process and Health::mallocBytes, without a pass over the process's memory.
void addProcessSize(const spi::Process& process, const spi::Jvm& jvm, Health& health);

}  // namespace jdump::runtime
