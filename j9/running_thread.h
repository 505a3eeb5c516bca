#pragma once

#include "j9/threads.h"

namespace jdump::j9 {

/// For a J9VMThread that was running, whose saved state may be stale. Points the cursor at its
/// newest frame, or else returns false and says in `stack` why it cannot.
bool aimAtRunningThread(const Threads& threads, Address thread, FrameCursor& cursor,
                        JavaStack& stack);

}  // namespace jdump::j9
