#pragma once

#include "j9/frames/frame_cursor.h"
#include "spi/process.h"

namespace jdump::j9 {

/// For a J9VMThread that was running, whose saved state may be stale. Points the cursor at its
/// newest frame, or else returns false and says in `stack` why it cannot.
bool findRunningTop(const spi::Process& process, const FrameContext& context,
                    std::int32_t osThreadId, FrameCursor& cursor, JavaStack& stack);

}  // namespace jdump::j9
