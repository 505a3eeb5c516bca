#include "test/support/core_file.h"

#include <elf.h>
#include <sys/procfs.h>
#include <sys/user.h>

#include <algorithm>
#include <cstring>
#include <fstream>

#include "test/support/command.h"

namespace jdump::test {
namespace {

namespace fs = std::filesystem;

template <typename Record>
std::string bytesOf(const Record& record) {
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

template <typename Record>
Record readRecord(std::istream& in, std::uint64_t offset) {
  Record record{};
  in.seekg(static_cast<std::streamoff>(offset))
      .read(reinterpret_cast<char*>(&record), sizeof record);
  return record;
}

std::vector<Elf64_Phdr> segmentsOf(std::istream& core) {
  const auto header = readRecord<Elf64_Ehdr>(core, 0);
  std::vector<Elf64_Phdr> segments(header.e_phnum);
  for (std::uint64_t i = 0; i < segments.size(); ++i) {
    segments[i] = readRecord<Elf64_Phdr>(core, header.e_phoff + i * sizeof(Elf64_Phdr));
  }
  return segments;
}

}  // namespace

CoreBuilder& CoreBuilder::machine(std::uint16_t elfMachine) {
  machine_ = elfMachine;
  return *this;
}

CoreBuilder& CoreBuilder::thread(std::int32_t id, std::uint64_t pc, std::uint64_t sp) {
  user_regs_struct registers{};
  registers.rip = pc;
  registers.rsp = sp;
  elf_prstatus status{};
  status.pr_pid = id;
  std::memcpy(static_cast<void*>(status.pr_reg), &registers, sizeof registers);
  return note("CORE", NT_PRSTATUS, bytesOf(status));
}

CoreBuilder& CoreBuilder::note(const std::string& owner, std::uint32_t type, std::string content) {
  notes_ += bytesOf(Elf64_Nhdr{static_cast<Elf64_Word>(owner.size() + 1),
                               static_cast<Elf64_Word>(content.size()), type});
  content.resize((content.size() + 3) / 4 * 4);
  notes_ += owner + std::string(4 - owner.size() % 4, '\0') + content;
  return *this;
}

CoreBuilder& CoreBuilder::claimFileSize(std::uint64_t size) {
  segments_.back().claimedSize = size;
  return *this;
}

CoreBuilder& CoreBuilder::segment(std::uint64_t address, std::uint64_t size, std::string content) {
  segments_.push_back({address, size, std::move(content)});
  return *this;
}

std::string CoreBuilder::bytes() const {
  Elf64_Ehdr header{};
  std::memcpy(static_cast<void*>(header.e_ident), "\177ELF\2\1\1", 7);
  header.e_type = ET_CORE;
  header.e_machine = machine_;
  header.e_phoff = sizeof header;
  header.e_phentsize = sizeof(Elf64_Phdr);
  const std::size_t count = segments_.size() + 1;
  header.e_phnum = static_cast<Elf64_Half>(std::min<std::size_t>(count, PN_XNUM));
  const std::uint64_t bodyAt = sizeof header + count * sizeof(Elf64_Phdr);
  std::string table = bytesOf(Elf64_Phdr{PT_NOTE, 0, bodyAt, 0, 0, notes_.size(), 0, 4});
  std::string body = notes_;
  for (const Segment& segment : segments_) {
    table += bytesOf(Elf64_Phdr{PT_LOAD, PF_R, bodyAt + body.size(), segment.address, 0,
                                segment.claimedSize, segment.size, 1});
    body += segment.content;
  }
  if (count >= PN_XNUM) {
    Elf64_Shdr section{};
    section.sh_info = static_cast<Elf64_Word>(count);
    header.e_shoff = bodyAt + body.size();
    body += bytesOf(section);
  }
  return bytesOf(header) + table + body;
}

fs::path writeFile(const fs::path& path, const std::string& content) {
  std::ofstream(path, std::ios::binary) << content;
  return path;
}

fs::path copyOf(const fs::path& file, const fs::path& copy) {
  fs::create_directories(copy.parent_path());
  if (run({"cp", "--sparse=always", "--no-preserve=mode", file, copy}).status != 0) {
    throw std::runtime_error("cannot copy " + file.string());
  }
  return copy;
}

std::uint64_t offsetOfNotes(const fs::path& core) {
  std::ifstream file(core, std::ios::binary);
  return segmentsOf(file).front().p_offset;
}

std::uint64_t offsetOfUnwindSegmentSize(const fs::path& library) {
  std::ifstream file(library, std::ios::binary);
  const auto segments = segmentsOf(file);
  const auto index = std::ranges::find(segments, Elf64_Word{PT_GNU_EH_FRAME}, &Elf64_Phdr::p_type);
  for (std::uint64_t i = 0; index != segments.end() && i < segments.size(); ++i) {
    if (segments[i].p_type == PT_LOAD &&
        index->p_vaddr - segments[i].p_vaddr < segments[i].p_filesz)
      return readRecord<Elf64_Ehdr>(file, 0).e_phoff + i * sizeof(Elf64_Phdr) +
             offsetof(Elf64_Phdr, p_filesz);
  }
  throw std::runtime_error("the library has no unwind tables");
}

std::uint64_t addressOfBytes(const fs::path& core, const std::string& bytes) {
  std::ifstream file(core, std::ios::binary);
  for (const Elf64_Phdr& segment : segmentsOf(file)) {
    std::string content((segment.p_flags & PF_W) != 0 ? segment.p_filesz : 0, '\0');
    file.seekg(static_cast<std::streamoff>(segment.p_offset))
        .read(content.data(), std::ssize(content));
    if (const std::size_t at = content.find(bytes); at != std::string::npos)
      return segment.p_vaddr + at;
  }
  throw std::runtime_error("the core does not hold those bytes");
}

void overwriteMemory(const fs::path& core, std::uint64_t address, const std::string& content) {
  std::fstream file(core, std::ios::in | std::ios::out | std::ios::binary);
  for (const Elf64_Phdr& segment : segmentsOf(file)) {
    const std::uint64_t offset = address - segment.p_vaddr;
    if (segment.p_type != PT_LOAD || offset >= segment.p_filesz ||
        content.size() > segment.p_filesz - offset)
      continue;
    file.seekp(static_cast<std::streamoff>(segment.p_offset + offset)) << content;
    return;
  }
  throw std::runtime_error("the core does not hold that memory");
}

}  // namespace jdump::test
