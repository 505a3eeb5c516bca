#pragma once

#include <optional>
#include <span>
#include <vector>

#include "javalib/thread_object.h"

namespace jdump::javalib {

/// The fields of a java.lang.VirtualThread.
class VirtualThreadObject {
 public:
  explicit VirtualThreadObject(const spi::Object& thread)
      : thread_(thread.expect(kVirtualThread)) {}

  /// JVMTI's bits while it has no carrier, less those for interrupts and suspension.
  ThreadState unmountedState() const;
  spi::Object continuation() const { return thread_.required("cont"); }
  spi::Object scheduler() const { return thread_.required("scheduler"); }
  /// What the threads that join it are parked on; 0 if none has.
  Address terminationBlocker() const;

 private:
  spi::Object thread_;
};

struct TrackedThreads {
  /// Some may be listed twice.
  std::vector<Address> virtualThreads;
  std::vector<Problem> problems;
};

/// The virtual threads that the JDK's thread containers list. `owners` are the Thread objects
/// that are known already, whose structured scopes are containers too. Does not throw.
TrackedThreads findTrackedThreads(const spi::Heap& heap, std::vector<Address> owners);

}  // namespace jdump::javalib
