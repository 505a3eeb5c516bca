#pragma once

#include <span>

#include "jdump/crash.h"
#include "jdump/stack.h"

namespace jdump::j9 {

/// Whether a frame, of a core or of a javacore, is in a library through which the VM makes dumps.
bool isErrorFrame(const NativeFrame& frame);
/// Makes the crash a VM error if the JIT compiler raised its signal. `frames` are its thread's.
void explainJitAssertion(std::span<const NativeFrame> frames, Crash& crash);

}  // namespace jdump::j9
