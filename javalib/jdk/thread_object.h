#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "spi/objects.h"

namespace jdump::javalib {

constexpr std::string_view kVirtualThread = "java.lang.VirtualThread";

/// The fields of a java.lang.Thread.
class ThreadObject {
 public:
  explicit ThreadObject(const spi::Object& thread) : thread_(thread.expect("java.lang.Thread")) {}

  const spi::Object& object() const { return thread_; }
  /// 0 until its constructor has got that far.
  std::int64_t id() const { return thread_.integer("tid"); }
  std::optional<std::string> name() const;
  bool isDaemon() const {
    return isVirtual() || platformField(thread_.has("isDaemon") ? "isDaemon" : "daemon") != 0;
  }
  std::int32_t priority() const;
  /// As HotSpot keeps it: JVMTI's bits, less those for native code, interrupts and suspension.
  ThreadState status() const;
  /// None before JDK 14, when only the VM knew.
  std::optional<bool> isInterrupted() const;
  /// 0 for none.
  Address parkBlocker() const { return thread_.referenceAddress("parkBlocker"); }

  bool isVirtual() const { return thread_.as(kVirtualThread).has_value(); }
  /// Whether it is known to have ended.
  bool hasEnded() const;
  /// The Runnable that it was given.
  std::optional<spi::Object> task() const;
  /// The entries of its maps of thread-locals, inheritable ones too.
  std::vector<spi::Object> threadLocalEntries() const;
  /// What a ThreadLocal holds for this thread.
  std::optional<spi::Object> valueOf(const spi::Object& threadLocal) const;

 private:
  std::int64_t platformField(std::string_view name) const;

  spi::Object thread_;
};

}  // namespace jdump::javalib
