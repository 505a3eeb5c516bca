#pragma once

#include "hotspot/frames/frame_cursor.h"
#include "spi/process.h"

namespace jdump::hotspot {

/// Finds the newest Java frames of a thread that was stopped at an arbitrary instruction, where
/// the VM has recorded nothing. Throws if they cannot be found for certain.
StackTop findRunningTop(const FrameContext& context, const StackOwner& owner,
                        const spi::MachineState& top);

}  // namespace jdump::hotspot
