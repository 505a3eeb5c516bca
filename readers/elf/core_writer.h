#pragma once

#include <string>
#include <string_view>

#include "readers/elf/elf.h"

// The pieces of an ELF core, as bytes.
namespace jdump::readers::elf {

template <typename Record>
std::string bytesOf(const Record& record) {
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

std::string encodeNote(std::string_view owner, std::uint32_t type, std::string_view content);
/// All that comes before the table of segments.
std::string encodeCoreHeader(std::uint16_t machine, std::uint64_t segmentCount);
/// One entry of that table. `flags` are ELF's PF_R, PF_W and PF_X.
std::string encodeSegment(const Segment& segment, std::uint32_t flags, std::uint64_t alignment);
constexpr std::uint64_t kSegmentEntrySize = 56;

}  // namespace jdump::readers::elf
