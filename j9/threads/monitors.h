#pragma once

#include <optional>
#include <unordered_map>

#include "j9/objects/object_heap.h"

namespace jdump::j9 {

/// The word in an object, or in its monitor, that says who has locked it.
struct LockWord {
  static LockWord decode(std::uint64_t bits);

  /// The J9VMThread that holds the lock flat; 0 if the lock is only reserved for a thread.
  Address flatOwner = 0;
  /// A J9ObjectMonitor.
  Address inflated = 0;
};

class Monitors {
 public:
  struct Holder {
    /// At most one of the three is set: a J9VMThread, the thread library's record of one, or the
    /// object of an unmounted virtual thread.
    Address thread = 0;
    Address osThread = 0;
    Address virtualThread = 0;
    /// The thread library's monitor, if the lock is inflated.
    Address monitor = 0;
  };

  Monitors(const Vm& vm, const ObjectHeap& heap) : vm_(vm), heap_(heap) {}

  Holder holderOf(Address object) const;

 private:
  Address lockWordOf(Address object) const;
  std::unordered_map<Address, Address> readTables() const;

  const Vm& vm_;
  const ObjectHeap& heap_;
  Member lockOffset_ = vm_.ddr.member("J9Class::lockOffset");
  Member monitor_ = vm_.ddr.member("J9ObjectMonitor::monitor");
  Member owner_ = vm_.ddr.member("J9ThreadAbstractMonitor::owner");
  /// The addresses of the lock words of objects that have none of their own, by object.
  mutable std::optional<std::unordered_map<Address, Address>> lockWords_;
};

}  // namespace jdump::j9
