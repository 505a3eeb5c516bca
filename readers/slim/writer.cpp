#include "readers/slim/writer.h"

#include <llvm/Object/ELFTypes.h>

namespace jdump::readers {
namespace {

using SlimLayout = llvm::object::ELF64LE;

template <typename Record>
std::string bytesOf(const Record& record) {
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

std::string noteOf(std::string_view owner, std::uint32_t type, std::string_view content) {
  SlimLayout::Nhdr header{};
  header.n_namesz = static_cast<std::uint32_t>(owner.size() + 1);
  header.n_descsz = static_cast<std::uint32_t>(content.size());
  header.n_type = type;
  std::string note = bytesOf(header).append(owner);
  note.resize(spi::alignUp(note.size() + 1, 4));
  note += content;
  note.resize(spi::alignUp(note.size(), 4));
  return note;
}

// Vector registers hold whatever was copied last, and the process's note has its command line.
std::string harmlessNotes(std::span<const elf::Note> notes, const spi::Architecture& architecture) {
  using namespace llvm::ELF;
  constexpr std::size_t kCommandLineOffset = 56;
  std::string kept;
  for (const elf::Note& note : notes) {
    const std::initializer_list<std::uint32_t> types{NT_PRSTATUS, NT_PRPSINFO, NT_SIGINFO, NT_AUXV,
                                                     NT_FILE};
    const bool isKept =
        note.owner == "CORE"
            ? std::ranges::count(types, note.type) != 0
            : note.owner == "LINUX" &&
                  std::ranges::count(architecture.noteRegisters, note.type,
                                     &spi::Architecture::NoteRegister::noteType) != 0;
    if (!isKept) continue;
    std::string content(
        elf::asText(note.content)
            .substr(0, note.type == NT_PRPSINFO ? kCommandLineOffset : note.content.size()));
    content.resize(note.content.size());
    kept += noteOf(note.owner, note.type, content);
  }
  return kept;
}

/// Ranges that lie close share a segment, which keeps the table short enough for a debugger.
std::vector<spi::AddressRange> segmentsFor(std::span<const spi::AddressRange> ranges) {
  constexpr Address kWidestGap = 512;
  std::vector<spi::AddressRange> segments;
  for (const spi::AddressRange& range : ranges) {
    if (segments.empty() || range.begin - segments.back().end > kWidestGap)
      segments.push_back(range);
    segments.back().end = range.end;
  }
  return segments;
}

// A count of segments that does not fit the header is in the first section's header.
std::string headersFor(std::uint16_t elfMachine, std::uint64_t segments) {
  using namespace llvm::ELF;
  constexpr std::uint16_t kMostInHeader = 0xffff;
  SlimLayout::Ehdr header{};
  std::ranges::copy(
      std::array<unsigned char, 7>{0x7f, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
      std::begin(header.e_ident));
  header.e_type = ET_CORE;
  header.e_machine = elfMachine;
  header.e_version = EV_CURRENT;
  header.e_ehsize = sizeof header;
  header.e_phoff = sizeof header;
  header.e_phentsize = sizeof(SlimLayout::Phdr);
  header.e_phnum = static_cast<std::uint16_t>(std::min<std::uint64_t>(segments, kMostInHeader));
  if (segments < kMostInHeader) return bytesOf(header);
  SlimLayout::Shdr section{};
  section.sh_size = 1;
  section.sh_info = static_cast<std::uint32_t>(segments);
  header.e_shoff = sizeof header;
  header.e_shentsize = sizeof section;
  header.e_shnum = 1;
  header.e_phoff = sizeof header + sizeof section;
  return bytesOf(header) + bytesOf(section);
}

}  // namespace

void writeSlimCore(const SlimContents& contents, const spi::Architecture& architecture,
                   std::span<const elf::Note> notes, const spi::Memory& memory, std::ostream& out) {
  // Our own note comes first, so that truncation cannot lose it and leave padding that would pass
  // for memory.
  const std::string allNotes =
      noteOf(SlimContents::kOwner, SlimContents::kNoteType, contents.encode()) +
      harmlessNotes(notes, architecture);
  const std::vector<spi::AddressRange> segments = segmentsFor(contents.validRanges);
  const std::string headers = headersFor(architecture.elfMachine, segments.size() + 1);
  out << headers;
  std::uint64_t offset = headers.size() + (segments.size() + 1) * sizeof(SlimLayout::Phdr);
  const auto writeEntry = [&](std::uint32_t type, Address address, std::uint64_t size) {
    const bool isLoad = type == llvm::ELF::PT_LOAD;
    SlimLayout::Phdr entry{};
    entry.p_type = type;
    entry.p_flags = isLoad ? llvm::ELF::PF_R | llvm::ELF::PF_W : 0;
    entry.p_offset = std::exchange(offset, offset + size);
    entry.p_vaddr = address;
    entry.p_filesz = size;
    entry.p_memsz = isLoad ? size : 0;
    entry.p_align = isLoad ? 1 : 4;
    out << bytesOf(entry);
  };
  writeEntry(llvm::ELF::PT_NOTE, 0, allNotes.size());
  for (const spi::AddressRange& segment : segments) {
    writeEntry(llvm::ELF::PT_LOAD, segment.begin, segment.size());
  }
  out << allNotes;
  auto range = contents.validRanges.begin();
  for (const spi::AddressRange& segment : segments) {
    std::vector<std::byte> bytes(segment.size());
    for (; range != contents.validRanges.end() && range->end <= segment.end; ++range) {
      memory.read(range->begin,
                  std::span(bytes).subspan(range->begin - segment.begin, range->size()));
    }
    out << elf::asText(bytes);
  }
}

}  // namespace jdump::readers
