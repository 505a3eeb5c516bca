#include "test/support/core_file.h"

#include <elf.h>
#include <sys/procfs.h>
#include <sys/user.h>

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
  notes_ += bytesOf(Elf64_Nhdr{5, sizeof status, NT_PRSTATUS}) + std::string("CORE\0\0\0\0", 8) +
            bytesOf(status);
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
  header.e_phnum = static_cast<Elf64_Half>(segments_.size() + 1);
  const std::uint64_t bodyAt = sizeof header + header.e_phnum * sizeof(Elf64_Phdr);
  std::string table = bytesOf(Elf64_Phdr{PT_NOTE, 0, bodyAt, 0, 0, notes_.size(), 0, 4});
  std::string body = notes_;
  for (const Segment& segment : segments_) {
    table += bytesOf(Elf64_Phdr{PT_LOAD, PF_R, bodyAt + body.size(), segment.address, 0,
                                segment.content.size(), segment.size, 1});
    body += segment.content;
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

void overwriteMemory(const fs::path& core, std::uint64_t address, const std::string& content) {
  std::fstream file(core, std::ios::in | std::ios::out | std::ios::binary);
  const auto header = readRecord<Elf64_Ehdr>(file, 0);
  for (std::uint64_t i = 0; i < header.e_phnum; ++i) {
    const auto segment = readRecord<Elf64_Phdr>(file, header.e_phoff + i * sizeof(Elf64_Phdr));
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
