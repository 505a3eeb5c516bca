#pragma once

#include "hotspot/frames/frame_cursor.h"

// The native frames and stubs between a thread's Java frames. Neither function throws.
namespace jdump::hotspot {

/// Adds the native frames and stubs above the newest Java frame.
void addTopNativeFrames(const FrameContext& context, const ImageThread& thread, JavaStack& stack);
void addPassedStub(const FrameContext& context, const FrameCursor::PassedStub& passed,
                   JavaStack& stack);

}  // namespace jdump::hotspot
