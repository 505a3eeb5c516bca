#pragma once

#include <memory>
#include <optional>
#include <unordered_map>
#include <vector>

#include "hotspot/class_initialization.h"
#include "hotspot/frame.h"
#include "hotspot/monitors.h"
#include "hotspot/thread_list.h"
#include "javalib/pool_waits.h"
#include "javalib/thread_pools.h"
#include "javalib/waits.h"

namespace jdump::hotspot {

class PlatformThread;
class Thread;
class VirtualThread;

/// All Java threads, and the ways in which the VM and the class library refer to them.
class Threads : public backend::Pinned {
  javalib::ThreadIndex index_;

 public:
  Threads(const Vm& machine, const ObjectHeap& objects);
  ~Threads() override;

  std::span<const JavaThread> all() const { return index_.all(); }
  const javalib::ThreadIndex& index() const { return index_; }
  std::optional<JavaThread> find(const LockOwner& owner) const;
  bool mayHaveVirtualThreads() const { return !virtualThreads_.empty() || !problems_.empty(); }
  /// Why some may be missing.
  const std::vector<Problem>& problems() const { return problems_; }
  /// The objects that the threads and their frames refer to.
  std::vector<Address> roots() const;

  const Vm& vm;
  const ObjectHeap& heap;
  const FrameContext frames{vm, heap};
  const ThreadList list{vm};
  const Monitors monitors{vm, heap, list, [this] { return frozenLocks(); }};
  const ClassInitializations classInitializations{vm, heap, list, monitors};
  const javalib::Waits waits{heap, index_};
  const javalib::PoolWaits poolWaits{heap, index_};
  const javalib::ThreadPools pools{heap, index_};

 private:
  void add(Thread& thread);
  void addVirtualThreads();
  std::unordered_map<Address, std::int64_t> frozenLocks() const;

  std::vector<std::unique_ptr<PlatformThread>> platformThreads_;
  std::vector<std::unique_ptr<VirtualThread>> virtualThreads_;
  std::unordered_map<Address, JavaThread> byAddress_;
  std::int64_t madeUpId_ = 0;
  std::vector<Problem> problems_;
};

}  // namespace jdump::hotspot
