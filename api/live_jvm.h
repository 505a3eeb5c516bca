#pragma once

#include "readers/live/live_process.h"

namespace jdump {

/// Throws, with the cause, if the process cannot be read or is no JVM.
readers::live::LiveProcess openLiveJvm(readers::live::TaskId id);

}  // namespace jdump
