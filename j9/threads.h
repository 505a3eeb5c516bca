#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "j9/frame_cursor.h"
#include "j9/monitors.h"
#include "j9/thread_list.h"
#include "javalib/pool_waits.h"
#include "javalib/thread_pools.h"
#include "javalib/waits.h"
#include "spi/process.h"

namespace jdump::j9 {

class Thread;

/// All Java threads, and the ways in which the VM and the class library refer to them.
class Threads : public backend::Pinned {
 public:
  Threads(const spi::Process& dumped, const Vm& machine, const ObjectHeap& objects);
  ~Threads() override;

  /// Whose code a J9VMThread runs, which for a carrier is the virtual thread.
  std::optional<JavaThread> running(Address thread) const;
  std::optional<JavaThread> find(const Monitors::Holder& holder) const;

  /// Whether a J9VMContinuation has swapped stacks with some thread.
  bool isEntered(Address continuation) const { return entered_.contains(continuation); }

  const spi::Process& process;
  const Vm& vm;
  const ObjectHeap& heap;
  javalib::ThreadIndex index;
  /// Why some may be missing.
  std::vector<Problem> problems;
  const FrameContext frames{vm, heap.classes()};
  const ThreadList list{vm};
  const Monitors monitors{vm, heap};
  const javalib::Waits waits{heap, index};
  const javalib::PoolWaits poolWaits{heap, index};
  const javalib::ThreadPools pools{heap, index};

 private:
  void addVirtualThreads();

  std::vector<std::unique_ptr<Thread>> owned_;
  /// By J9VMThread, and by the thread library's record.
  std::unordered_map<Address, JavaThread> byAddress_;
  std::unordered_set<Address> entered_;
};

}  // namespace jdump::j9
