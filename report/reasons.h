#pragma once

#include <string>

#include "jdump/java_thread.h"

// Why a thread cannot go on, as clauses whose subject is that thread. They are safe for a terminal.
namespace jdump::report {

std::string reasonFor(const Dependency& dependency);
std::string reasonFor(const PoolWait& wait);
std::string reasonFor(const Pinning& pinning);

}  // namespace jdump::report
