#pragma once

#include "analysis/findings.h"

namespace jdump::analysis {

/// A VM that is exiting, and waits for a hook.
std::optional<Finding> findStuckHook(const Activity& activity);

/// A VM whose main thread has ended, and that other threads keep alive.
std::optional<Finding> findLingeringThreads(std::span<const JavaThread> threads);

}  // namespace jdump::analysis
