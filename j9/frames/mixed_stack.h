#pragma once

#include <span>

#include "j9/frames/frame_cursor.h"
#include "spi/process.h"

namespace jdump::j9 {

/// Adds a J9VMThread's native frames to its Java ones. `callIns` has, for each call from native
/// code, how many Java frames are newer. Does not throw.
void addNativeFrames(const spi::Process& process, const FrameContext& context, Address thread,
                     const ImageThread& native, std::span<const std::size_t> callIns,
                     JavaStack& stack);

}  // namespace jdump::j9
