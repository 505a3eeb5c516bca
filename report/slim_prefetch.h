#pragma once

#include "jdump/dump.h"

namespace jdump::report {

/// Makes the dump's report in every format and keeps none, so that all that they need has been
/// read.
void prefetchForSlim(const Dump& dump, SlimDetail detail);

}  // namespace jdump::report
