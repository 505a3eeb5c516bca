#pragma once

#include <optional>
#include <string>

#include "j9/objects/object_heap.h"
#include "jdump/crash.h"
#include "spi/process.h"

namespace jdump::j9 {

/// Why the VM made a dump of itself.
struct DumpEvent {
  /// As -Xdump names them. These numbers are in javacores, and so cannot change.
  enum Kind : std::uint64_t {
    Throw = 0x10,
    Catch = 0x20,
    Fault = 0x2000,
    User = 0x4000,
    Uncaught = 0x8000,
    Abort = 0x20000,
    SystemThrow = 0x40000,
    TraceAssert = 0x80000,
  };

  bool isOfException() const { return (kind & (Throw | Catch | Uncaught | SystemThrow)) != 0; }
  bool isOutOfMemory() const {
    return kind == SystemThrow && detail == "java/lang/OutOfMemoryError";
  }
  /// The VM was failing, but not of a signal.
  bool isFailure() const { return isOutOfMemory() || kind == TraceAssert; }
  /// For a crash the VM does not try to stop its threads, whatever the dump's request.
  bool canStopThreads() const { return (kind & (Fault | Abort | TraceAssert)) == 0; }
  /// Sets the crash's cause and message, if isFailure().
  void explain(Crash& crash) const;
  /// Without its thread. None for an event that is not known.
  std::optional<Trigger> trigger() const;

  std::uint64_t kind = 0;
  /// For an exception, its class and its message.
  std::string detail = {};
  std::optional<std::string> message = {};
};

/// The hint for a thread that was still running when the VM dumped itself.
std::string hintForRunningThread(const DumpEvent& event, bool wasAskedToStop);
/// The same for a core. Empty unless the VM made it.
std::string hintForRunningThread(const spi::Process& process, const Vm& vm);

/// Looks for the dump agent's arguments on the stack of the thread that ran it. `thread` is its
/// J9VMThread, or 0 for the one that takes signals.
std::optional<DumpEvent> findDumpEvent(const Vm& vm, const ObjectHeap& heap, Address thread,
                                       Address stackPointer);

}  // namespace jdump::j9
