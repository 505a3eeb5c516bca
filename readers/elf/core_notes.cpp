#include "readers/elf/core_notes.h"

#include <algorithm>
#include <utility>

#include <llvm/BinaryFormat/ELF.h>

#include "readers/files/mapped_file.h"

namespace jdump::readers {
namespace {

using spi::kWordSize;

std::uint64_t wordAt(elf::Bytes bytes, std::uint64_t index) {
  return spi::littleEndian(clip(bytes, index * kWordSize, kWordSize));
}

std::int32_t intAt(elf::Bytes bytes, std::uint64_t offset) {
  return static_cast<std::int32_t>(spi::littleEndian(clip(bytes, offset, 4)));
}

// Two timevals, for user and system time.
std::chrono::microseconds cpuTimeIn(elf::Bytes status) {
  constexpr std::uint64_t kFirstTimeWord = 6;
  const auto part = [&](std::uint64_t word) {
    return std::int64_t{intAt(status, (kFirstTimeWord + word) * kWordSize)};
  };
  return std::chrono::seconds(part(0) + part(2)) + std::chrono::microseconds(part(1) + part(3));
}

std::optional<ImageThread> readStatus(elf::Bytes note, const spi::Architecture& architecture) {
  constexpr std::uint64_t kThreadIdOffset = 32;
  constexpr std::uint64_t kFirstRegisterWord = 14;
  const auto slots = architecture.statusRegisters;
  if (note.size() < (kFirstRegisterWord + slots.size()) * kWordSize) return std::nullopt;
  ImageThread thread{intAt(note, kThreadIdOffset), {}, cpuTimeIn(note)};
  thread.registers.reserve(slots.size());
  for (std::size_t i = 0; i < slots.size(); ++i) {
    thread.registers.push_back({std::string(slots[i].name), wordAt(note, kFirstRegisterWord + i)});
  }
  return thread;
}

// A count and a page size, then a start, an end and a page number for each file, then the paths.
std::vector<FileMapping> readFiles(elf::Bytes note) {
  const std::uint64_t count = wordAt(note, 0);
  if (count > note.size() / (3 * kWordSize)) return {};
  std::string_view paths = elf::asText(clip(note, (2 + 3 * count) * kWordSize, note.size()));
  std::vector<FileMapping> files;
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::size_t end = paths.find('\0');
    if (end == std::string_view::npos) break;
    std::string_view path = paths.substr(0, end);
    paths.remove_prefix(end + 1);
    constexpr std::string_view kDeleted = " (deleted)";
    if (path.ends_with(kDeleted)) path.remove_suffix(kDeleted.size());
    files.push_back({{wordAt(note, 2 + 3 * i), wordAt(note, 3 + 3 * i)},
                     wordAt(note, 4 + 3 * i) * wordAt(note, 1),
                     std::string(path)});
  }
  // With kernel.core_sort_vma, and always in the first kernels that could sort, they are listed by
  // size.
  std::ranges::stable_sort(files, {}, [](const FileMapping& file) { return file.range.begin; });
  return files;
}

std::optional<Address> findVdso(elf::Bytes auxiliaryVector) {
  constexpr std::uint64_t kVdsoEntry = 33;  // AT_SYSINFO_EHDR
  for (std::uint64_t i = 0; (i + 2) * kWordSize <= auxiliaryVector.size(); i += 2) {
    if (wordAt(auxiliaryVector, i) == kVdsoEntry) return wordAt(auxiliaryVector, i + 1);
  }
  return std::nullopt;
}

}  // namespace

// gcore leaves the times zero, and the kernel gives the first thread those of the whole process.
void CoreNotes::settleCpuTimes() {
  const bool areRecorded = std::any_of(threads.begin(), threads.end(), [](const auto& thread) {
    return thread.cpuTime != std::chrono::microseconds();
  });
  for (ImageThread& thread : threads) {
    if (!areRecorded || !processId) thread.cpuTime.reset();
    if (thread.id == processId) cpuTime = std::exchange(thread.cpuTime, std::nullopt);
  }
}

void CoreNotes::add(const CaptureNote& note) {
  for (ImageThread& thread : threads) {
    const auto time = note.sinceLastRun.find(static_cast<std::uint64_t>(thread.id));
    if (time != note.sinceLastRun.end() && time->second < std::uint64_t{1} << 42)
      thread.sinceLastRun = std::chrono::milliseconds(time->second);
  }
  backlogs = note.backlogs;
  if (note.listeningPorts)
    listeningPorts.emplace(note.listeningPorts->begin(), note.listeningPorts->end());
}

void CoreNotes::add(const elf::Note& note, const spi::Architecture& architecture) {
  constexpr std::uint64_t kProcessIdOffset = 24;
  if (note.owner == SlimContents::kOwner) slim = SlimContents::decode(note.content);
  if (const auto own =
          note.owner == CaptureNote::kOwner ? CaptureNote::decode(note.content) : std::nullopt)
    add(*own);
  if (note.owner == CountsNote::kOwner) counts = CountsNote::decode(note.content);
  if (note.owner == ExitNote::kOwner) exitStatus = intAt(note.content, 0);
  for (const auto& each : architecture.noteRegisters) {
    if (note.owner == "LINUX" && note.type == each.noteType && !threads.empty())
      threads.back().registers.push_back({std::string(each.name), wordAt(note.content, each.word)});
  }
  if (note.owner != "CORE") return;
  switch (note.type) {
    case llvm::ELF::NT_PRSTATUS:
      if (auto thread = readStatus(note.content, architecture))
        threads.push_back(std::move(*thread));
      break;
    case llvm::ELF::NT_PRPSINFO: processId = intAt(note.content, kProcessIdOffset); break;
    case llvm::ELF::NT_SIGINFO:
      if (!signal) signal = spi::SignalInfo::decode(note.content);
      break;
    case llvm::ELF::NT_FILE: files = readFiles(note.content); break;
    case llvm::ELF::NT_AUXV: vdso = findVdso(note.content); break;
    default: break;
  }
}

}  // namespace jdump::readers
