#pragma once

#include <elf.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>
#include <vector>

#include "spi/memory.h"

// Real cores, as other kernels and dumpers would have written them.
namespace jdump::test {

/// Changes the content of each note of that type in place.
void editNotes(const std::filesystem::path& core, std::uint32_t type,
               const std::function<void(std::span<char>)>& edit);
/// A copy whose segments and list of files are ordered by size, as under kernel.core_sort_vma.
std::filesystem::path copySortedBySize(const std::filesystem::path& core,
                                       const std::filesystem::path& copy);

/// A copy of a core, which can be made to lack any part of one of its segments.
class CoreWithHole {
 public:
  CoreWithHole(const std::filesystem::path& core, const std::filesystem::path& copy,
               Address inSegment);

  spi::AddressRange segment() const;
  /// Puts back the earlier hole, and returns the copy's path.
  const std::filesystem::path& without(spi::AddressRange hole) const;

 private:
  std::filesystem::path path_;
  std::uint64_t fileSize_;
  std::vector<Elf64_Phdr> headers_;
  std::size_t segment_ = 0;
};

}  // namespace jdump::test
