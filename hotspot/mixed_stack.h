#pragma once

#include "hotspot/frame_cursor.h"

// The native frames and stubs between a thread's Java frames. None of it throws.
namespace jdump::hotspot {

/// Those above the newest Java frame.
void addTopNativeFrames(const FrameContext& context, const ImageThread& thread, JavaStack& stack);
void addPassage(const FrameContext& context, const FrameCursor::Passage& passage, JavaStack& stack);

}  // namespace jdump::hotspot
