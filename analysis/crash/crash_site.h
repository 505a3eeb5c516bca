#pragma once

#include <optional>

#include "analysis/threads/folding.h"
#include "jdump/crash.h"

namespace jdump::analysis {

/// Whether the VM ran out of Java heap, and not of some other memory.
bool isHeapShortage(const Crash& crash);

/// Whether the address in the signal is that of the instruction itself.
bool faultsAtPc(const Crash& crash);

/// Where in its thread's stack a crash came about.
struct CrashSite {
  explicit CrashSite(const Crash& crash);

  std::optional<AnyFrame> blamedFrame() const;
  /// The native frame to blame, and then the functions into which it was inlined.
  std::span<const NativeFrame> blamedNativeFrames() const;
  /// The few frames that lead from that one to the Java caller: the newest of each other library,
  /// and the function that Java called.
  std::vector<const NativeFrame*> nativeCallers() const;
  std::optional<JavaLocation> newestJavaPlace() const;
  /// The application's newest frame, unless that is the newest of all.
  std::optional<JavaLocation> applicationCaller() const;

  /// The crashed thread's stack, with its native frames.
  JavaStack stack;
  /// How many of the newest frames only handle the crash, and came after it.
  std::size_t errorHandlingFrames = 0;
  /// The native frame to blame. With none, it is the newest Java frame, if there is one.
  std::optional<std::size_t> nativeFrame;
  /// For an abort in a C function that Java called through a bridge: the first frame outside the C
  /// library, which is the bridge's, or else the number of native frames above Java's.
  std::optional<std::size_t> bridgeFrame;
  /// The first frame after those that handle the signal.
  std::size_t interruptedFrame = 0;
  bool isInStub = false;
  /// The thread jumped to an address that holds no code, and the frame to blame is the caller.
  bool isBadCall = false;
  bool isStackOverflow = false;
};

}  // namespace jdump::analysis
