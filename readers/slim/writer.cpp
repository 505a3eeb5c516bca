#include "readers/slim/writer.h"

#include <llvm/BinaryFormat/ELF.h>

#include <algorithm>
#include <utility>

#include "readers/elf/capture_note.h"
#include "readers/elf/core_writer.h"

namespace jdump::readers {
namespace {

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
    const std::array own{CaptureNote::kOwner, CountsNote::kOwner, ExitNote::kOwner};
    if (!isKept && std::ranges::count(own, note.owner) == 0) continue;
    std::string content(
        elf::asText(note.content)
            .substr(0, note.type == NT_PRPSINFO ? kCommandLineOffset : note.content.size()));
    content.resize(note.content.size());
    kept += elf::encodeNote(note.owner, note.type, content);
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

}  // namespace

void writeSlimCore(const SlimContents& contents, std::uint16_t machine,
                   const spi::Architecture& architecture, std::span<const elf::Note> notes,
                   const spi::Memory& memory, std::ostream& out) {
  // Our own note comes first, so that truncation cannot lose it and leave padding that would pass
  // for memory.
  const std::string allNotes =
      elf::encodeNote(SlimContents::kOwner, SlimContents::kNoteType, contents.encode()) +
      harmlessNotes(notes, architecture);
  const std::vector<spi::AddressRange> segments = segmentsFor(contents.validRanges);
  const std::string headers = elf::encodeCoreHeader(machine, segments.size() + 1);
  out << headers;
  std::uint64_t offset = headers.size() + (segments.size() + 1) * elf::kSegmentEntrySize;
  const auto writeEntry = [&](std::uint32_t type, Address address, std::uint64_t size) {
    const bool isLoad = type == llvm::ELF::PT_LOAD;
    out << elf::encodeSegment(
        {type, isLoad, std::exchange(offset, offset + size), address, size, isLoad ? size : 0},
        isLoad ? llvm::ELF::PF_R | llvm::ELF::PF_W : 0, isLoad ? 1 : 4);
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
