#pragma once

#include <functional>

#include "jdump/stack.h"

namespace jdump::runtime {

/// The loop of every VM's stack walk. `step` adds the Java frames of one physical frame, and
/// returns false at the bottom. If it throws, the stack keeps what it has and says why it ended.
JavaStack walkStack(StackDetail detail, const std::function<bool(JavaStack&)>& step);

}  // namespace jdump::runtime
