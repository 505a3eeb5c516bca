#pragma once

#include "readers/live/proc_files.h"

namespace jdump::readers::live {

/// What cannot be read is 0.
backend::ProcessCounts readProcessCounts(TaskId process);

}  // namespace jdump::readers::live
