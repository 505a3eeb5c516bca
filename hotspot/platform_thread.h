#pragma once

#include <optional>

#include "hotspot/thread.h"

namespace jdump::hotspot {

/// A Java thread that has a thread of the operating system to itself.
class PlatformThread final : public Thread {
 public:
  PlatformThread(const Threads& threads, Address address);

  /// The Thread object of the virtual thread that it carries; 0 for none.
  Address mountedObject() const { return mountedObject_; }

 private:
  std::optional<FrameCursor> openStack() const override;
  Address executor() const override { return mountedObject_ == 0 ? address_ : 0; }

  void readVmFacts();
  void readObjectFacts();
  ThreadState readState(const javalib::ThreadObject& object);

  Address address_;
  Address mountedObject_ = 0;
};

}  // namespace jdump::hotspot
