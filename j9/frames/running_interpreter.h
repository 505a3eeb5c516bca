#pragma once

#include <span>

#include "j9/frames/running_thread.h"

namespace jdump::j9 {

/// The newest Java frame of a thread that runs the interpreter, or a function that it called.
/// `nativeFrames` are those below the VM's glue, the newest first, and `glueSp` is where they end.
std::optional<FrameCursor> findInterpreterTop(const spi::Process& process,
                                              const FrameContext& context,
                                              const RunningThread& thread,
                                              std::span<const spi::MachineState> nativeFrames,
                                              Address glueSp);

}  // namespace jdump::j9
