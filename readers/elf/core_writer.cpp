#include "readers/elf/core_writer.h"

#include <llvm/Object/ELFTypes.h>

namespace jdump::readers::elf {

using CoreLayout = llvm::object::ELF64LE;

std::string encodeNote(std::string_view owner, std::uint32_t type, std::string_view content) {
  CoreLayout::Nhdr header{};
  header.n_namesz = static_cast<std::uint32_t>(owner.size() + 1);
  header.n_descsz = static_cast<std::uint32_t>(content.size());
  header.n_type = type;
  std::string note = bytesOf(header).append(owner);
  note.resize(spi::alignUp(note.size() + 1, 4));
  note += content;
  note.resize(spi::alignUp(note.size(), 4));
  return note;
}

// A count of segments that does not fit the header is in the first section's header.
std::string encodeCoreHeader(std::uint16_t machine, std::uint64_t segmentCount) {
  using namespace llvm::ELF;
  constexpr std::uint16_t kMostInHeader = 0xffff;
  CoreLayout::Ehdr header{};
  std::ranges::copy(
      std::array<unsigned char, 7>{0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      std::begin(header.e_ident));
  header.e_type = ET_CORE;
  header.e_machine = machine;
  header.e_version = EV_CURRENT;
  header.e_ehsize = sizeof header;
  header.e_phoff = sizeof header;
  header.e_phentsize = sizeof(CoreLayout::Phdr);
  header.e_phnum = static_cast<std::uint16_t>(std::min<std::uint64_t>(segmentCount, kMostInHeader));
  if (segmentCount < kMostInHeader) return bytesOf(header);
  CoreLayout::Shdr section{};
  section.sh_size = 1;
  section.sh_info = static_cast<std::uint32_t>(segmentCount);
  header.e_shoff = sizeof header;
  header.e_shentsize = sizeof section;
  header.e_shnum = 1;
  header.e_phoff = sizeof header + sizeof section;
  return bytesOf(header) + bytesOf(section);
}

std::string encodeSegment(const Segment& segment, std::uint32_t flags, std::uint64_t alignment) {
  CoreLayout::Phdr entry{};
  static_assert(sizeof entry == kSegmentEntrySize);
  entry.p_type = segment.type;
  entry.p_flags = flags;
  entry.p_offset = segment.offset;
  entry.p_vaddr = segment.address;
  entry.p_filesz = segment.fileSize;
  entry.p_memsz = segment.memorySize;
  entry.p_align = alignment;
  return bytesOf(entry);
}

}  // namespace jdump::readers::elf
