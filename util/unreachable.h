#pragma once

#include <stdexcept>

namespace jdump::util {

/// Ends a function whose switch returns for every value of an enum. Such a switch has no default,
/// so that a new value without a case is a compile error.
[[noreturn]] inline void unreachable() { throw std::logic_error("an enum has an unknown value"); }

}  // namespace jdump::util
