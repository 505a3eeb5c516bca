#include "test/support/core_rewriter.h"

#include <algorithm>
#include <cstring>
#include <fstream>

#include "test/support/core_file.h"

namespace jdump::test {
namespace {

std::string partOfFile(std::istream& file, std::uint64_t offset, std::uint64_t size) {
  std::string bytes(size, '\0');
  file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes));
  return bytes;
}

template <typename Record>
Record copiedFrom(const char* bytes) {
  Record record{};
  std::memcpy(&record, bytes, sizeof record);
  return record;
}

Elf64_Ehdr fileHeaderOf(std::istream& core) {
  return copiedFrom<Elf64_Ehdr>(partOfFile(core, 0, sizeof(Elf64_Ehdr)).data());
}

std::vector<Elf64_Phdr> programHeadersOf(std::istream& core) {
  const Elf64_Ehdr header = fileHeaderOf(core);
  std::vector<Elf64_Phdr> all(header.e_phnum);
  const std::string bytes = partOfFile(core, header.e_phoff, std::span(all).size_bytes());
  std::memcpy(all.data(), bytes.data(), bytes.size());
  return all;
}

void sortFileList(std::span<char> note) {
  struct Extent {
    std::uint64_t begin;
    std::uint64_t end;
    std::uint64_t page;
  };
  std::vector<std::pair<Extent, std::string>> files(copiedFrom<std::uint64_t>(note.data()));
  char* extents = note.data() + 16;
  char* paths = extents + files.size() * sizeof(Extent);
  const char* path = paths;
  for (std::size_t i = 0; i < files.size(); ++i) {
    files[i] = {copiedFrom<Extent>(extents + i * sizeof(Extent)), path};
    path += files[i].second.size() + 1;
  }
  std::ranges::stable_sort(files, {},
                           [](const auto& file) { return file.first.end - file.first.begin; });
  for (const auto& [extent, name] : files) {
    extents = static_cast<char*>(mempcpy(extents, &extent, sizeof extent));
    paths = static_cast<char*>(mempcpy(paths, name.c_str(), name.size() + 1));
  }
}

}  // namespace

void editNotes(const std::filesystem::path& core, std::uint32_t type,
               const std::function<void(std::span<char>)>& edit) {
  const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
  std::fstream file(core, std::ios::in | std::ios::out | std::ios::binary);
  const Elf64_Phdr segment = programHeadersOf(file).front();
  std::string notes = partOfFile(file, segment.p_offset, segment.p_filesz);
  for (std::size_t at = 0; at < notes.size();) {
    const auto header = copiedFrom<Elf64_Nhdr>(&notes[at]);
    at += sizeof header + padded(header.n_namesz);
    if (header.n_type == type) edit({&notes[at], header.n_descsz});
    at += padded(header.n_descsz);
  }
  file.seekp(static_cast<std::streamoff>(segment.p_offset)) << notes;
}

std::filesystem::path copySortedBySize(const std::filesystem::path& core,
                                       const std::filesystem::path& copy) {
  std::ifstream in(core, std::ios::binary);
  std::ofstream out(copy, std::ios::binary);
  Elf64_Ehdr header = fileHeaderOf(in);
  header.e_shoff = header.e_shnum = header.e_shstrndx = 0;
  std::vector<Elf64_Phdr> segments = programHeadersOf(in);
  std::ranges::stable_sort(segments.begin() + 1, segments.end(), {}, &Elf64_Phdr::p_filesz);
  const auto table = static_cast<std::streamsize>(std::span(segments).size_bytes());
  out.write(reinterpret_cast<const char*>(&header), sizeof header);
  out.seekp(static_cast<std::streamoff>(header.e_phoff) + table);
  for (Elf64_Phdr& segment : segments) {
    const std::string content = partOfFile(in, segment.p_offset, segment.p_filesz);
    segment.p_offset = static_cast<std::uint64_t>(out.tellp());
    out << content;
  }
  out.seekp(static_cast<std::streamoff>(header.e_phoff));
  out.write(reinterpret_cast<const char*>(segments.data()), table);
  out.close();
  editNotes(copy, NT_FILE, sortFileList);
  return copy;
}

CoreWithHole::CoreWithHole(const std::filesystem::path& core, const std::filesystem::path& copy,
                           Address inSegment)
    : path_(copyOf(core, copy)), fileSize_(std::filesystem::file_size(core)) {
  std::ifstream file(core, std::ios::binary);
  headers_ = programHeadersOf(file);
  while (headers_.at(segment_).p_type != PT_LOAD || !segment().contains(inSegment))
    ++segment_;
}

spi::AddressRange CoreWithHole::segment() const {
  const Elf64_Phdr& header = headers_[segment_];
  return {header.p_vaddr, header.p_vaddr + header.p_filesz};
}

const std::filesystem::path& CoreWithHole::without(spi::AddressRange hole) const {
  std::vector<Elf64_Phdr> headers;
  for (const Elf64_Phdr& each : headers_) {
    if (&each != &headers_[segment_]) {
      headers.push_back(each);
      continue;
    }
    for (const spi::AddressRange kept :
         {spi::AddressRange{segment().begin, hole.begin}, {hole.end, segment().end}}) {
      Elf64_Phdr part = each;
      part.p_offset += kept.begin - each.p_vaddr;
      part.p_vaddr = kept.begin;
      part.p_filesz = part.p_memsz = kept.size();
      if (kept.size() != 0) headers.push_back(part);
    }
  }
  // There is no room for one more header in its old place.
  std::fstream file(path_, std::ios::in | std::ios::out | std::ios::binary);
  Elf64_Ehdr header = fileHeaderOf(file);
  header.e_phoff = spi::alignUp(fileSize_, spi::kWordSize);
  header.e_phnum = static_cast<Elf64_Half>(headers.size());
  file.seekp(0).write(reinterpret_cast<const char*>(&header), sizeof header);
  file.seekp(static_cast<std::streamoff>(header.e_phoff))
      .write(reinterpret_cast<const char*>(headers.data()),
             static_cast<std::streamsize>(std::span(headers).size_bytes()));
  return path_;
}

}  // namespace jdump::test
