#pragma once

#include <optional>
#include <vector>

#include "hotspot/thread.h"
#include "javalib/virtual_threads.h"

namespace jdump::hotspot {

/// A Java thread whose frames are on a carrier's stack, or frozen in the heap, or some of each.
class VirtualThread final : public Thread {
 public:
  /// `carrier` is a JavaThread, or 0.
  VirtualThread(const Threads& threads, Address object, Address carrier,
                const ReleaseRules::VirtualSuspensions& suspensions);

  std::optional<Pinning> pinning() const override;
  /// The objects that it has locked without a monitor, if it is unmounted.
  std::vector<Address> frozenLocks() const;

 private:
  std::optional<FrameCursor> openStack() const override;
  Address executor() const override { return carrier_; }
  Address awaitedMonitor(bool entering) const override;

  javalib::VirtualThreadObject fields() const {
    return javalib::VirtualThreadObject({threads_.heap, object_});
  }

  Address object_;
  Address carrier_;
};

}  // namespace jdump::hotspot
