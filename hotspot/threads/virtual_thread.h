#pragma once

#include <optional>
#include <vector>

#include "hotspot/threads/thread_base.h"
#include "javalib/jdk/virtual_threads.h"

namespace jdump::hotspot {

/// A Java thread whose frames are on a carrier's stack, or frozen in the heap, or some of each.
class VirtualThread final : public ThreadBase {
 public:
  /// `carrier` is a JavaThread, or 0.
  VirtualThread(const ThreadContext& context, Address object, Address carrier,
                const Result<ThreadState>& unmountedState,
                const ReleaseRules::VirtualSuspensions& suspensions);

  Address mountedObject() const override { return 0; }
  /// The objects that the thread has locked without a monitor, if it is unmounted.
  std::vector<Address> frozenLocks() const;

 private:
  std::optional<FrameCursor> openStack() const override;
  Address findAwaitedMonitor(bool isEntering) const override;

  javalib::VirtualThreadObject fields() const {
    return javalib::VirtualThreadObject({context_.heap, object_});
  }

  Address object_;
  Address carrier_;
};

}  // namespace jdump::hotspot
