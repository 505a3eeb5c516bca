#include "readers/elf/core_mappings.h"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>
#include <map>

namespace jdump::readers {

// gcore has no segment for a mapping of a file that it leaves out.
std::vector<spi::Mapping> mappingsOf(const elf::Headers& core, std::span<const FileMapping> files) {
  std::map<Address, spi::Mapping> byAddress;
  for (const FileMapping& file : files) {
    byAddress[file.range.begin] = {file.range, true, false, file.path, file.fileOffset};
  }
  for (const elf::Segment& segment : core.segments) {
    if (segment.type != llvm::ELF::PT_LOAD) continue;
    spi::Mapping& mapping = byAddress[segment.address];
    mapping.range = {segment.address, segment.address + segment.memorySize};
    mapping.isReadable = segment.readable;
    mapping.isWritable = segment.writable;
  }
  std::vector<spi::Mapping> mappings;
  mappings.reserve(byAddress.size());
  for (auto& entry : byAddress) {
    mappings.push_back(std::move(entry.second));
  }
  return mappings;
}

std::vector<spi::AddressRange> addressesOf(const elf::Headers& core,
                                           std::span<const spi::AddressRange> offsets) {
  std::vector<spi::AddressRange> ranges;
  for (const elf::Segment& segment : core.segments) {
    if (segment.type != llvm::ELF::PT_LOAD) continue;
    const Address shift = segment.address - segment.offset;
    spi::forEachOverlap(offsets, {segment.offset, segment.offset + segment.fileSize},
                        [&](spi::AddressRange part) {
                          ranges.push_back({part.begin + shift, part.end + shift});
                        });
  }
  std::ranges::sort(ranges, {}, &spi::AddressRange::begin);
  return ranges;
}

}  // namespace jdump::readers
