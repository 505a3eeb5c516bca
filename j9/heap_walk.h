#pragma once

#include "j9/threads.h"
#include "jdump/heap.h"

namespace jdump::j9 {

/// Counts every object, dead ones too. Throws under a policy whose heap cannot be walked.
Histogram countObjects(const Threads& threads);

}  // namespace jdump::j9
