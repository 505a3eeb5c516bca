#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "readers/files/mapped_file.h"
#include "readers/live/proc_files.h"

namespace jdump::readers::live {

/// Reads whole mappings of a live process, and leaves its resident memory as it was. To read a page
/// through the process would make that page resident, and for shared memory would allocate it. So a
/// page that the process does not have is taken from the mapping's file, or counts as zeros.
class MappingReader {
 public:
  using Visitor = std::function<void(Address, std::span<const std::byte>)>;

  explicit MappingReader(TaskId process);

  /// Shows `visit` the mapping's content in pieces. What it leaves out is zeros, or cannot be read.
  void read(const Mapping& mapping, const Visitor& visit);
  /// The runs of pages that are in the process's memory or its swap.
  std::vector<spi::AddressRange> ownRunsIn(spi::AddressRange range) const;

 private:
  /// Null if the mapping has no regular file, or that cannot be opened.
  const Descriptor* fileOf(const Mapping& mapping);
  /// Whether each of the pages is in the process's memory or its swap.
  std::vector<bool> ownPagesIn(spi::AddressRange range) const;
  void readFromProcess(spi::AddressRange range, const Visitor& visit);
  void readFromFile(const Descriptor& file, const Mapping& mapping, spi::AddressRange range,
                    const Visitor& visit);

  TaskId process_;
  std::size_t pageSize_;
  Descriptor pageMap_;
  std::vector<std::byte> buffer_ = std::vector<std::byte>(1 << 20);
  /// The file that was last asked for, since its mappings follow each other.
  std::pair<std::string, std::uint64_t> lastFileName_;
  std::optional<Descriptor> lastFile_;
};

}  // namespace jdump::readers::live
