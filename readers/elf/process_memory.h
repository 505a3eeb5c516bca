#pragma once

#include <deque>
#include <map>

#include "readers/elf/backing_file.h"
#include "spi/memory.h"

namespace jdump::readers {

/// The core's memory, with matching files standing in for the pages that it lacks.
class ProcessMemory final : public spi::Memory {
 public:
  ProcessMemory(const spi::Memory& core, const std::vector<FileMapping>& mappings,
                const FileSearch& search);

  std::optional<spi::Fault> tryRead(Address address, std::span<std::byte> out) const override;
  Problem explain(const spi::Fault& fault) const override;
  std::span<const std::byte> lend(Address address) const override { return core_.lend(address); }

  std::deque<BackingFile>& files() { return files_; }
  BackingFile* fileAt(Address address) const;

 private:
  const spi::Memory& core_;
  std::deque<BackingFile> files_;
  /// Keyed by the end of the mapping.
  std::map<Address, std::pair<Address, BackingFile*>> mappings_;
};

}  // namespace jdump::readers
