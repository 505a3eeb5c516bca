#pragma once

#include "jdump/stack.h"

namespace jdump::j9 {

/// Whether a frame, of a core or of a javacore, is in a library through which the VM makes dumps.
bool isErrorFrame(const NativeFrame& frame);

}  // namespace jdump::j9
