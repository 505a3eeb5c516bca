#pragma once

#include <optional>
#include <span>
#include <vector>

#include "javalib/jdk/thread_object.h"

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
  /// The carrier on whose stack its frames are, if any.
  std::optional<spi::Object> carrierThatEnteredIt() const;
  /// What the threads that join it are parked on; 0 if none has.
  Address terminationBlocker() const;

 private:
  spi::Object thread_;
};

struct TrackedThreads {
  std::vector<Address> virtualThreads;
  std::vector<Problem> problems;
};

/// The mounted virtual threads, and those that the JDK's thread containers list. The structured
/// scopes of any thread are containers too. Does not throw.
TrackedThreads findTrackedThreads(const spi::Heap& heap, std::vector<Address> platform,
                                  std::span<const Address> mounted);

}  // namespace jdump::javalib
