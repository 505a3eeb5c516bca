#pragma once

#include "j9/frames/frame_cursor.h"
#include "spi/process.h"

namespace jdump::j9 {

struct RunningThread {
  /// Its J9VMThread.
  Address structure = 0;
  std::int32_t osThreadId = 0;
  /// What it last saved, which may be stale.
  StackState saved;
};

/// A cursor at the thread's newest frame. If there is none, `stack` gets the reason.
std::optional<FrameCursor> findRunningTop(const spi::Process& process, const FrameContext& context,
                                          const RunningThread& thread, JavaStack& stack);

}  // namespace jdump::j9
