#pragma once

#include <memory>
#include <optional>
#include <string>

#include "spi/process.h"

namespace jdump::spi {

/// A VM as it was read from a process.
class Runtime : public backend::Runtime {
 public:
  /// The platform thread that had begun to report a fatal error, if the VM's record can be found.
  virtual std::optional<std::int32_t> failingThread() const = 0;
  /// Whether that thread was in a handler of SIGABRT, which gets no siginfo_t.
  virtual bool hasCaughtAbort() const { return false; }
  /// Whether the code at that address is the VM's own.
  virtual bool owns(Address pc) const = 0;
  /// Adds what the VM knows of the crash. It may make a VmError an OutOfMemory. Does not throw.
  virtual void explain(Crash& crash) const = 0;
  /// For a thread of the VM's own that runs no Java.
  virtual std::optional<std::string> nameOf(const ImageThread& thread) const = 0;
};

/// One for each kind of VM.
class RuntimeReader : public backend::Pinned {
 public:
  /// Null if the process did not run this kind of VM. Throws if it did, but cannot be read.
  virtual std::unique_ptr<Runtime> read(Process& process) const = 0;
};

}  // namespace jdump::spi
