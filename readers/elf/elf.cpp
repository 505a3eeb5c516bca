#include "readers/elf/elf.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Object/ELFTypes.h>

#include <cstring>

#include <map>
#include "readers/files/mapped_file.h"

namespace jdump::readers::elf {
namespace {

using Layout = llvm::object::ELF64LE;

template <typename Record>
std::optional<Record> recordAt(Bytes file, std::uint64_t offset) {
  const Bytes bytes = clip(file, offset, sizeof(Record));
  if (bytes.size() != sizeof(Record)) return std::nullopt;
  Record record{};
  std::memcpy(&record, bytes.data(), sizeof(Record));
  return record;
}

// A count that does not fit the header is in the first section's header, which truncation loses
// first. But the table ends where the first segment's content begins.
std::uint64_t segmentCount(Bytes file, const Layout::Ehdr& header) {
  constexpr std::uint16_t kCountIsElsewhere = 0xffff;
  if (header.e_phnum != kCountIsElsewhere) return header.e_phnum;
  if (const auto section = recordAt<Layout::Shdr>(file, header.e_shoff)) return section->sh_info;
  std::uint64_t end = header.e_shoff;
  for (std::uint64_t at = header.e_phoff; at + sizeof(Layout::Phdr) <= end;
       at += sizeof(Layout::Phdr)) {
    const auto segment = recordAt<Layout::Phdr>(file, at);
    if (!segment) break;
    if (segment->p_filesz != 0) end = std::min<std::uint64_t>(end, segment->p_offset);
    if (segment->p_type == llvm::ELF::PT_NULL) end = at;
  }
  return (end - std::min<std::uint64_t>(end, header.e_phoff)) / sizeof(Layout::Phdr);
}

void checkClass(const Layout::Ehdr& header) {
  const bool isWide = header.getFileClass() == llvm::ELF::ELFCLASS64;
  const bool isLittle = header.getDataEncoding() == llvm::ELF::ELFDATA2LSB;
  if (isWide && isLittle) return;
  const std::uint16_t machine = header.e_machine;
  spi::unavailable("it is a {} core of {}, and only x86-64 and AArch64 cores can be read",
                   isWide ? "big-endian" : "32-bit",
                   nameOfMachine(isLittle ? machine : llvm::sys::getSwappedBytes(machine)));
}

}  // namespace

std::string_view asText(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

bool hasMagic(Bytes file) { return asText(file).starts_with(llvm::ELF::ElfMagic); }

bool isCore(Bytes file) {
  // In either byte order.
  const std::string_view type = asText(clip(file, llvm::ELF::EI_NIDENT, 2));
  return type.size() < 2 || type[0] + type[1] == llvm::ELF::ET_CORE;
}

bool beginsAt(const spi::Memory& memory, Address address) {
  std::array<std::byte, 4> magic{};
  return !memory.tryRead(address, magic) && hasMagic(magic);
}

std::uint64_t Headers::fileSize() const {
  std::uint64_t end = size;
  for (const Segment& segment : segments) {
    if (segment.fileSize != 0) end = std::max(end, segment.offset + segment.fileSize);
  }
  return end;
}

bool Headers::repeatsFirstPageAt(std::uint64_t distance) const {
  std::optional<Address> first;
  for (const Segment& segment : segments) {
    if (segment.type != llvm::ELF::PT_LOAD || segment.offset >= kPageSize) continue;
    const Address page = segment.address - segment.offset;
    if (first && page - *first == distance) return true;
    first = first.value_or(page);
  }
  return false;
}

Headers readHeaders(Bytes file, Table table) {
  if (!hasMagic(file)) spi::unavailable("it is not a core dump: it has no ELF header");
  const auto header = recordAt<Layout::Ehdr>(file, 0);
  if (!header) spi::unavailable("it is cut short inside its ELF header");
  checkClass(*header);
  Headers headers{header->e_type, header->e_machine, {}, header->e_phoff};
  for (std::uint64_t left = segmentCount(file, *header); left > 0; --left) {
    const auto segment = recordAt<Layout::Phdr>(file, headers.size);
    if (!segment && table == Table::MustBeWhole)
      spi::unavailable("it is cut short inside its table of segments");
    if (!segment) {
      headers.size = file.size() + 1;
      break;
    }
    headers.segments.push_back({segment->p_type, (segment->p_flags & llvm::ELF::PF_W) != 0,
                                segment->p_offset, segment->p_vaddr, segment->p_filesz,
                                segment->p_memsz, (segment->p_flags & llvm::ELF::PF_R) != 0});
    headers.size += sizeof(Layout::Phdr);
  }
  return headers;
}

std::vector<Note> readNotes(Bytes segment) {
  constexpr std::uint64_t kAlignment = 4;
  std::vector<Note> notes;
  std::uint64_t offset = 0;
  while (const auto header = recordAt<Layout::Nhdr>(segment, offset)) {
    const std::uint64_t ownerAt = offset + sizeof(Layout::Nhdr);
    const std::uint64_t contentAt = ownerAt + spi::alignUp(header->n_namesz, kAlignment);
    const std::string_view owner = asText(clip(segment, ownerAt, header->n_namesz));
    const Bytes content = clip(segment, contentAt, header->n_descsz);
    if (content.size() != header->n_descsz) break;
    notes.push_back({owner.substr(0, owner.find('\0')), header->n_type, content});
    offset = contentAt + spi::alignUp(header->n_descsz, kAlignment);
  }
  return notes;
}

std::optional<std::string> buildId(
    const Headers& headers,
    const std::function<std::vector<std::byte>(const Segment&)>& contentOf) {
  for (const Segment& segment : headers.segments) {
    if (segment.type != llvm::ELF::PT_NOTE) continue;
    const std::vector<std::byte> notes = contentOf(segment);
    for (const Note& note : readNotes(notes)) {
      if (note.owner != "GNU" || note.type != llvm::ELF::NT_GNU_BUILD_ID) continue;
      return llvm::toHex(asText(note.content), /*LowerCase=*/true);
    }
  }
  return std::nullopt;
}

std::string nameOfMachine(std::uint16_t elfMachine) {
  using namespace llvm::ELF;
  static const std::map<std::uint16_t, std::string> kNames{
      {EM_386, "x86"},         {EM_X86_64, "x86-64"}, {EM_ARM, "Arm"},
      {EM_AARCH64, "AArch64"}, {EM_PPC, "PowerPC"},   {EM_PPC64, "PowerPC"},
      {EM_S390, "IBM Z"},      {EM_RISCV, "RISC-V"},  {EM_SPARCV9, "SPARC"}};
  const auto found = kNames.find(elfMachine);
  return found != kNames.end() ? found->second : fmt::format("ELF machine {}", elfMachine);
}

}  // namespace jdump::readers::elf
