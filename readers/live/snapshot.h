#pragma once

#include "readers/elf/elf_core.h"
#include "readers/live/live_process.h"
#include "readers/live/page_copies.h"

namespace jdump::readers::live {

/// A live process at one moment, to be read as a core.
class Snapshot {
 public:
  /// `expected` are the pages that will probably be read. Make it before the pause.
  Snapshot(const LiveProcess& process, std::vector<Address> expected);

  /// Copies those pages, and the used part of each thread's stack.
  void fill(StoppedThreads stopped);
  PageCopies& memory() { return *memory_; }
  /// With the CPU times that the process has at this call.
  CoreSource asCore() const;

 private:
  const LiveProcess& process_;
  std::vector<Address> expected_;
  std::shared_ptr<PageCopies> memory_;
  StoppedThreads stopped_;
};

}  // namespace jdump::readers::live
