#pragma once

#include "jdump/jdump.h"

namespace jdump::api {

/// capture() for a slim core that needs nothing of the heap. Throws Failure.
Pauses captureSlim(std::int32_t processId, const SlimOptions& content, const OpenOptions& options,
                   std::ostream& out);

}  // namespace jdump::api
