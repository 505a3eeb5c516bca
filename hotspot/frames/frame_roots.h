#pragma once

#include "hotspot/frames/frame_cursor.h"

namespace jdump::hotspot {

/// Adds what the frames refer to, and what they have locked. Throws where the stack breaks off.
void addFrameRoots(FrameCursor& cursor, spi::RootList& out);

/// Between calls, nothing records where Java code keeps its references. So this counts as a
/// reference each value that leads to an object, in the registers and on the stack above `frames`.
void addGuessedRoots(const FrameContext& context, const StackOwner& owner, const StackTop& frames,
                     const ImageThread& running, spi::RootList& out);

}  // namespace jdump::hotspot
