#pragma once

#include <string>
#include <string_view>

#include "jdump/crash.h"

// What the VM's fatal errors mean, whether they are found in a core or in a log.
namespace jdump::hotspot {

/// How -XX:+CrashOnOutOfMemoryError begins its message.
constexpr std::string_view kHeapShortage = "OutOfMemory encountered: ";

inline void noteMessage(const std::string& message, Crash& crash) {
  const std::size_t shortage = message.find(kHeapShortage);
  const bool isShortage = shortage != std::string::npos;
  crash.cause = isShortage ? Crash::Cause::OutOfMemory : Crash::Cause::VmError;
  crash.message = isShortage ? message.substr(shortage + kHeapShortage.size()) : message;
}

inline void noteNativeShortage(Crash& crash) {
  crash.cause = Crash::Cause::OutOfMemory;
  crash.message = "native memory";
}

}  // namespace jdump::hotspot
