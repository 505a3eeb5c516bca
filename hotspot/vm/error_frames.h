#pragma once

#include "jdump/stack.h"

namespace jdump::hotspot {

/// Whether a frame, of a core or of a log, is part of the way in which the VM reports a fatal
/// error.
bool isErrorFrame(const NativeFrame& frame);

}  // namespace jdump::hotspot
