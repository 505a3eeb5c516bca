#include "readers/live/live_process.h"

#include <llvm/BinaryFormat/ELF.h>
#include <sys/procfs.h>

#include <algorithm>

#include "readers/cpu/architectures.h"
#include "readers/elf/core_writer.h"
#include "readers/live/last_runs.h"
#include "readers/live/page_copies.h"
#include "readers/live/process_counts.h"
#include "readers/live/refusal.h"

namespace jdump::readers::live {
namespace {

[[noreturn]] void refuse(std::string cause, std::string cure) {
  throw spi::Failure({ProblemKind::Unavailable, std::move(cause), std::move(cure)});
}

std::string filesNote(std::span<const Mapping> mappings) {
  std::string entries;
  std::string paths;
  std::uint64_t count = 0;
  for (const Mapping& mapping : mappings) {
    if (!mapping.hasFile) continue;
    ++count;
    entries += elf::bytesOf(
        std::array{mapping.range.begin, mapping.range.end, mapping.fileOffset / elf::kPageSize});
    paths.append(mapping.path).push_back('\0');
  }
  return elf::encodeNote("CORE", llvm::ELF::NT_FILE,
                         elf::bytesOf(std::array{count, elf::kPageSize}) + entries + paths);
}

std::uint32_t flagsOf(const Mapping& mapping) {
  using namespace llvm::ELF;
  return (mapping.isReadable ? PF_R : 0U) | (mapping.isWritable ? PF_W : 0U) |
         (mapping.isExecutable ? PF_X : 0U);
}

}  // namespace

LiveProcess::LiveProcess(TaskId id) : id_(id) {
  if (!readProcFile("/proc/self/status"))
    refuse("/proc is not mounted", "run: mount -t proc proc /proc");
  architecture_ = ownArchitecture();
  if (architecture_ == nullptr) spi::unavailable("only x86-64 and AArch64 processes can be read");
  const auto status = readProcFile(pathInProc(id, "status"));
  if (!status)
    refuse("there is no such process",
           "a process in a container has one pid inside it, and another on the host");
  if (const std::string owner = statusField(*status, "Tgid"); owner != std::to_string(id))
    refuse("it is the id of a thread", "its process has pid " + owner);
  if (hasEnded(id, id)) spi::unavailable("it has ended");
  name_ = readProcFile(pathInProc(id, "comm")).value_or("");
  std::erase(name_, '\n');
  commandLine_ = readProcFile(pathInProc(id, "cmdline")).value_or("");
  std::ranges::replace(commandLine_, '\0', ' ');
  auxiliaryVector_ = readProcFile(pathInProc(id, "auxv")).value_or("");
  // The first pause will wake every thread.
  readCpuTimes();
  noteWhatOnlyProcHas();
}

void LiveProcess::requireReadable(Address address) const {
  if (std::byte first{}; copyFrom(id_, address, {&first, 1}) == 0)
    throw spi::Failure(explainRefusal(TracingRights::toward(id_)));
}

std::vector<Mapping> LiveProcess::readMappings() const {
  const auto text = readProcFile(pathInProc(id_, "maps"));
  if (!text && !hasEnded(id_, id_)) throw spi::Failure(explainRefusal(TracingRights::toward(id_)));
  if (!text) spi::unavailable("it has ended");
  return parseMappings(*text);
}

void LiveProcess::readCpuTimes() {
  for (const TaskId thread : listThreads(id_)) {
    if (const auto time = cpuTimeOf(id_, thread))
      cpuTimes_[thread] = thread == id_ ? cpuTimeOf(id_).value_or(*time) : *time;
  }
}

std::chrono::nanoseconds LiveProcess::whileStopped(
    const std::function<void(StoppedThreads)>& work) const {
  if (!ending_) return live::whileStopped(id_, *architecture_, work);
  work(ending_->threads);
  return {};
}

StoppedThreads LiveProcess::sampleThreads() const {
  return ending_ ? ending_->threads : live::sampleThreads(id_, *architecture_);
}

std::string LiveProcess::endingNote() const {
  if (!ending_) return "";
  if (ending_->signal)
    return elf::encodeNote("CORE", llvm::ELF::NT_SIGINFO, elf::bytesOf(*ending_->signal));
  return elf::encodeNote(ExitNote::kOwner, ExitNote::kNoteType,
                         elf::bytesOf(std::int32_t{WEXITSTATUS(ending_->waitStatus)}));
}

void LiveProcess::noteWhatOnlyProcHas() {
  if (auto sockets = tcpSocketsOf(id_)) {
    beforePause_.listeningPorts = std::move(sockets->listeningPorts);
    beforePause_.backlogs = std::move(sockets->backlogs);
  }
  counts_ = readProcessCounts(id_);
  cpuTimesBeforePause_ = cpuTimes_;
  for (const auto& [thread, time] : timesSinceLastRun(id_)) {
    if (cpuTimes_.contains(thread))
      beforePause_.sinceLastRun[static_cast<std::uint64_t>(thread)] =
          static_cast<std::uint64_t>(time.count());
  }
}

// A thread that has worked since the times were read has not waited for so long.
std::string LiveProcess::captureNote() const {
  constexpr std::chrono::microseconds kCpuTimeOfPauses(1000);
  CaptureNote note = beforePause_;
  for (auto& [thread, time] : note.sinceLastRun) {
    const auto id = static_cast<TaskId>(thread);
    if (cpuTimes_.at(id) - cpuTimesBeforePause_.at(id) > kCpuTimeOfPauses) time = 0;
  }
  // A whole core's headers must keep the size that they had when its segments were laid out.
  std::string content = note.encode();
  content.resize(beforePause_.encode().size());
  return elf::encodeNote(CaptureNote::kOwner, CaptureNote::kNoteType, content);
}

std::string LiveProcess::notesOf(const StoppedThread& thread) const {
  using namespace llvm::ELF;
  elf_prstatus status{};
  status.pr_pid = thread.id;
  if (const auto time = cpuTimes_.find(thread.id); time != cpuTimes_.end())
    status.pr_utime = {time->second.count() / std::micro::den,
                       time->second.count() % std::micro::den};
  thread.registerSets.at(NT_PRSTATUS)
      .copy(reinterpret_cast<char*>(&status.pr_reg), sizeof status.pr_reg);
  std::string notes = elf::encodeNote("CORE", NT_PRSTATUS, elf::bytesOf(status));
  for (const auto& [type, content] : thread.registerSets) {
    if (type != NT_PRSTATUS)
      notes += elf::encodeNote(type == NT_FPREGSET ? "CORE" : "LINUX", type, content);
  }
  return notes;
}

std::string LiveProcess::processNote() const {
  elf_prpsinfo info{};
  info.pr_pid = id_;
  name_.copy(std::data(info.pr_fname), sizeof info.pr_fname - 1);
  commandLine_.copy(std::data(info.pr_psargs), sizeof info.pr_psargs - 1);
  return elf::encodeNote("CORE", llvm::ELF::NT_PRPSINFO, elf::bytesOf(info));
}

std::string LiveProcess::coreHeaders(const StoppedThreads& stopped,
                                     std::span<const Mapping> mappings,
                                     std::span<const elf::Segment> segments) const {
  std::string notes = processNote();
  for (const StoppedThread& thread : stopped) {
    notes += notesOf(thread);
  }
  notes += elf::encodeNote("CORE", llvm::ELF::NT_AUXV, auxiliaryVector_) + filesNote(mappings) +
           captureNote() + endingNote() +
           elf::encodeNote(CountsNote::kOwner, CountsNote::kNoteType, CountsNote::encode(counts_));
  std::string headers = elf::encodeCoreHeader(architecture_->elfMachine, segments.size() + 1);
  const std::uint64_t notesOffset = headers.size() + (segments.size() + 1) * elf::kSegmentEntrySize;
  const std::uint64_t size = spi::alignUp(notesOffset + notes.size(), elf::kPageSize);
  headers += elf::encodeSegment({llvm::ELF::PT_NOTE, false, notesOffset, 0, notes.size(), 0}, 0, 4);
  for (std::size_t i = 0; i < segments.size(); ++i) {
    elf::Segment placed = segments[i];
    placed.offset += size;
    headers += elf::encodeSegment(placed, flagsOf(mappings[i]), elf::kPageSize);
  }
  headers += notes;
  headers.resize(size);
  return headers;
}

// The kernel's own pages, but for the vDSO, cannot be read from outside.
elf::Segment segmentFor(const Mapping& mapping) {
  const bool isKernels = mapping.path.starts_with("[vvar") || mapping.path == "[vsyscall]";
  return {.type = llvm::ELF::PT_LOAD,
          .writable = mapping.isWritable,
          .address = mapping.range.begin,
          .fileSize = mapping.isReadable && !isKernels ? mapping.range.size() : 0,
          .memorySize = mapping.range.size()};
}

}  // namespace jdump::readers::live
