#pragma once

#include <cstddef>
#include <functional>

namespace jdump::util {

/// How many processors this process may run on.
std::size_t processorCount();
/// How many threads are worth starting for a task that reads much memory.
std::size_t usefulThreads();

/// Calls `work` with each number below `threads`, all at once, and waits for them. The caller's own
/// thread takes 0. An exception from any of them is thrown on.
void runInParallel(std::size_t threads, const std::function<void(std::size_t)>& work);

}  // namespace jdump::util
