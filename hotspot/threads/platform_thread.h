#pragma once

#include <optional>

#include "hotspot/threads/thread_base.h"
#include "javalib/jdk/thread_object.h"

namespace jdump::hotspot {

/// A Java thread that has a thread of the operating system to itself.
class PlatformThread final : public ThreadBase {
 public:
  PlatformThread(const ThreadContext& context, Address address);

  Address mountedObject() const override { return mountedObject_; }

 private:
  std::optional<FrameCursor> openStack() const override;

  void readVmFacts();
  void readObjectFacts();
  ThreadState readState(const javalib::ThreadObject& object);

  Address address_;
  Address mountedObject_ = 0;
};

}  // namespace jdump::hotspot
