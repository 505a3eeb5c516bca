#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "jdump/crash_evidence.h"
#include "jdump/image.h"
#include "jdump/java_thread.h"

namespace jdump {

/// What began the end of the process, and not the abort() with which a JVM answers it.
struct Crash final {
  enum class Cause {
    Fault,        ///< The processor raised the signal.
    Abort,        ///< Code other than the VM's raised it, as abort() does.
    VmError,      ///< The VM found that it could not go on.
    OutOfMemory,  ///< The VM gave up for want of memory.
    External,     ///< Another process, or a terminal, sent the signal.
    Unknown,      ///< The process signalled itself, and the dump does not show why.
  };

  Cause cause = Cause::Abort;
  /// "SIGSEGV". None if the dump was made before there was one.
  std::optional<std::string> signal = {};
  /// "SEGV_MAPERR".
  std::optional<std::string> code = {};
  std::optional<Address> faultAddress = {};
  /// The process that sent the signal.
  std::optional<std::int32_t> sender = {};
  /// If a virtual thread crashed, this is that thread and not its carrier.
  std::optional<JavaThread> thread = {};
  std::optional<std::int32_t> osThreadId = {};
  /// Where the thread was when it raised the signal.
  std::optional<Address> pc = {};
  /// The stack pointer and the registers are as they were at a fault.
  std::optional<Address> stackPointer = {};
  std::vector<Register> registers = {};
  /// The VM's or the C library's words. For OutOfMemory it is what ran out, such as "Java heap
  /// space".
  std::optional<std::string> message = {};
  /// Where in its source the VM gave up, such as "arena.cpp:197".
  std::optional<std::string> source = {};
  /// The method that the thread was compiling, as "java.lang.String.hashCode".
  std::optional<std::string> compiling = {};
  /// The rest is about native memory that ran out. What it was wanted for, such as "a thread" or
  /// "a reservation at start-up".
  std::optional<std::string> wantedFor = {};
  std::optional<std::uint64_t> wantedBytes = {};
  /// The VM's own words for what failed, such as "Chunk::new".
  std::optional<std::string> detail = {};
  CrashEvidence evidence = {};
};

/// Why a VM that was not failing wrote a dump of itself.
struct Trigger final {
  /// As the VM's options name it, such as "systhrow" or "user".
  std::string event;
  /// The class of the exception that the event was about, and its message.
  std::optional<std::string> exception = {};
  std::optional<std::string> message = {};
  std::optional<JavaThread> thread = {};
};

}  // namespace jdump
