#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "spi/heap_layout.h"
#include "spi/objects.h"
#include "spi/process.h"
#include "spi/vm_threads.h"

namespace jdump::spi {

/// The model's Safepoint, but with the VM's own references to the threads.
struct VmSafepoint {
  bool reached = false;
  std::optional<std::string> operation = {};
  std::vector<ThreadReference> notStopped = {};
};

struct VmMemory {
  void addCode(std::vector<AddressRange> committed, std::optional<std::uint64_t> limit) {
    areas.push_back({MemoryArea::Kind::Code, totalSize(committed), limit});
    codeRanges = std::move(committed);
  }

  /// Those of Metaspace and code.
  std::vector<MemoryArea> areas = {};
  /// Where the code lies. Much of what is committed for it has never been written.
  std::vector<AddressRange> codeRanges = {};
  std::vector<TrackedMemory> tracked = {};
  /// Whether a block of malloc() shows by itself that it is the VM's. Null if none does.
  bool (*isOwnBlock)(const Memory& memory, AddressRange block) = nullptr;
};

/// A crash that a dump records by itself, with no signal and no native frames.
struct RecordedCrash {
  Crash crash;
  ThreadReference thread;
};

/// What a VM knows of a crash. None of it throws.
class FatalErrors : public backend::NonCopyable {
 public:
  /// The platform thread that had begun to report a fatal error, if the VM's record can be found.
  virtual std::optional<std::int32_t> failingThread() const = 0;
  /// Whether that thread was in a handler of SIGABRT, which gets no siginfo_t.
  virtual bool hasCaughtAbort() const { return false; }
  /// Whether the error that it reports is known to be no signal. Any fault in the thread is then
  /// a later one, in the code that writes the report.
  virtual bool failedWithoutSignal() const { return false; }
  /// Whether the code at that address is the VM's own.
  virtual bool ownsCode(Address pc) const = 0;
  /// Adds what the VM knows of the crash. It may change the cause from VmError to OutOfMemory.
  virtual void explain(Crash& crash) const = 0;
};

/// A VM as its reader found it in a process. Each function may throw Failure, unless its comment
/// says otherwise.
class Jvm : public FatalErrors {
 public:
  virtual const Heap& heap() const = 0;
  virtual const HeapLayout& heapLayout() const = 0;
  virtual VmThreads& threads() = 0;
  /// These two do not throw: what cannot be read is left out.
  virtual RuntimeDescription describe() const = 0;
  virtual Health health() const = 0;
  /// Its thread is the first of the core, and is left out. Does not throw.
  virtual std::optional<Trigger> trigger() const { return std::nullopt; }
  /// Does not throw.
  virtual std::optional<RecordedCrash> recordedCrash() const { return std::nullopt; }
  /// None if the VM was running freely.
  virtual std::optional<VmSafepoint> safepoint() const = 0;
  /// Every java.util.concurrent lock, if the VM keeps a list of them.
  virtual std::optional<std::vector<Address>> listedLocks() const { return std::nullopt; }
  /// What the VM has counted of its memory outside the heap. What cannot be read goes into `gaps`.
  virtual VmMemory nativeMemory(Gaps& gaps) const = 0;
  /// How much memory the VM takes its process to have.
  virtual std::optional<MemoryLimit> memoryLimit() const = 0;
};

/// Finds one kind of VM in a process, and reads it.
class JvmReader : public backend::NonCopyable {
 public:
  /// Null if the process did not run this kind of VM. Throws if it did, but cannot be read.
  virtual std::unique_ptr<Jvm> read(Process& process) const = 0;
  /// For a VM that read() has refused, as in its start-up. Null if it has no such record. May
  /// throw.
  virtual std::unique_ptr<FatalErrors> readFatalErrors(const Process& /*process*/) const {
    return nullptr;
  }
  /// Whether the frame is part of the way in which this kind of VM reports a fatal error. It goes
  /// by names alone, since a core need not have a VM that can be read.
  virtual bool reportsError(const NativeFrame& frame) const = 0;
};

}  // namespace jdump::spi
