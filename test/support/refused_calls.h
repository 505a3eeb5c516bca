#pragma once

#include <functional>

namespace jdump::test {

/// Runs `work` on a thread for which, as for the processes that it starts, the system call fails.
void withCallRefused(unsigned systemCall, unsigned error, const std::function<void()>& work);

}  // namespace jdump::test
