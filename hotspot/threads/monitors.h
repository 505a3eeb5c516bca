#pragma once

#include <functional>
#include <map>
#include <optional>
#include <unordered_map>

#include "hotspot/objects/object_heap.h"
#include "hotspot/threads/thread_structs.h"
#include "hotspot/vm/vm.h"
#include "spi/vm_threads.h"

namespace jdump::hotspot {

/// Biased, stack, lightweight and inflated locks. A monitor is the address of an ObjectMonitor.
class Monitors {
 public:
  /// The objects that unmounted virtual threads have locked, and the ids of those threads.
  using FrozenLocks = std::function<std::unordered_map<Address, std::int64_t>()>;

  Monitors(const Vm& vm, const ObjectHeap& heap, const ThreadStructs& threads,
           FrozenLocks findFrozenLocks)
      : vm_(vm), heap_(heap), threads_(threads), findFrozenLocks_(std::move(findFrozenLocks)) {}

  /// Until JDK 24, and with stack locks, a virtual thread that uses a monitor cannot unmount.
  bool pinVirtualThreads() const;

  /// The monitor that the thread is entering, and the one in whose wait() it is; 0 for none.
  Address pending(Address thread) const { return pending_.read(thread); }
  Address awaited(Address thread) const { return awaited_.read(thread); }

  Address objectOf(Address monitor) const;
  spi::ThreadReference ownerOfMonitor(Address monitor) const;
  /// A thread to which the lock is only biased counts as its owner.
  spi::ThreadReference ownerOfObject(Address object) const;

 private:
  Address threadWithStackAt(Address address) const;
  Address threadWithLightLock(Address object) const;
  spi::ThreadReference ownerOfLightLock(Address object) const;
  Address monitorInTable(Address object) const;

  const Vm& vm_;
  const ObjectHeap& heap_;
  const ThreadStructs& threads_;
  FrozenLocks findFrozenLocks_;
  Member pending_ = vm_.tables.member("JavaThread::_current_pending_monitor");
  Member awaited_ = vm_.tables.member("JavaThread::_current_waiting_monitor");
  Member object_ = vm_.tables.member("ObjectMonitor::_object");
  Member owner_ = vm_.tables.member("ObjectMonitor::_owner");
  std::optional<Member> stackLocker_ = vm_.tables.findMember("ObjectMonitor::_stack_locker");
  bool ownersAreIds_ = vm_.tables.has("JavaThread::_monitor_owner_id");
  /// Keyed by the end of the stack.
  mutable std::map<Address, Address> threadsByStack_;
  mutable std::optional<std::unordered_map<Address, Address>> threadsByLightLock_;
  mutable std::optional<std::unordered_map<Address, Address>> monitorsByObject_;
  mutable std::optional<std::unordered_map<Address, std::int64_t>> frozenLocks_;
};

}  // namespace jdump::hotspot
