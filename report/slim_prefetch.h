#pragma once

#include "analysis/memory/memory_check.h"

namespace jdump::report {

/// Makes the dump's report in every format and keeps none, so that all that they need has been
/// read. Returns whether a finding asked for the heap, and had to do without.
bool prefetchForSlim(const Dump& dump, SlimDetail detail,
                     analysis::HeapTracing tracing = analysis::HeapTracing::Auto,
                     bool secrets = false);

/// Turns off what a slim core was made without, and returns a warning for each.
std::vector<Problem> dropWhatSlimLacks(const Dump& dump, bool& locals, bool& locks);

}  // namespace jdump::report
