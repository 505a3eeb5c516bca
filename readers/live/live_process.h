#pragma once

#include "readers/elf/capture_note.h"
#include "readers/live/exit_tracer.h"

namespace jdump::readers::live {

/// A running process that we may trace.
class LiveProcess {
 public:
  /// Throws, with the cause and the cure, if there is no such process.
  explicit LiveProcess(TaskId id);

  TaskId id() const { return id_; }
  /// As ps shows it.
  const std::string& name() const { return name_; }
  const spi::Architecture& architecture() const { return *architecture_; }
  std::vector<Mapping> readMappings() const;
  /// Throws, with the cause and the cure, if we may not read its memory. The address is a readable
  /// one.
  void requireReadable(Address address) const;
  /// Brings up to date the CPU times that coreHeaders() gives.
  void readCpuTimes();
  /// For a process that the caller holds as it ends.
  void setEnding(Ending ending) { ending_ = std::move(ending); }
  /// As the functions of these names.
  std::chrono::nanoseconds whileStopped(const std::function<void(StoppedThreads)>& work) const;
  StoppedThreads sampleThreads() const;

  /// The beginning of a core: its headers and its notes. `segments` has one entry for each mapping,
  /// whose offset counts from the end of the result. That is a multiple of the page size.
  std::string coreHeaders(const StoppedThreads& stopped, std::span<const Mapping> mappings,
                          std::span<const elf::Segment> segments) const;

 private:
  std::string notesOf(const StoppedThread& thread) const;
  std::string processNote() const;
  void noteWhatOnlyProcHas();
  std::string captureNote() const;
  std::string endingNote() const;

  TaskId id_;
  const spi::Architecture* architecture_ = nullptr;
  std::string name_;
  std::string commandLine_;
  std::string auxiliaryVector_;
  /// The first thread has the whole process's, as in the kernel's cores.
  std::map<TaskId, std::chrono::microseconds> cpuTimes_;
  std::optional<Ending> ending_;
  CaptureNote beforePause_;
  backend::ProcessCounts counts_;
  std::map<TaskId, std::chrono::microseconds> cpuTimesBeforePause_;
};

/// A segment that has all of the mapping's bytes, unless it cannot be read.
elf::Segment segmentFor(const Mapping& mapping);

}  // namespace jdump::readers::live
