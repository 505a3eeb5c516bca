#pragma once

#include "readers/live/live_process.h"

namespace jdump {

bool isLibjvm(const readers::live::Mapping& mapping);
/// Throws, with the cause, if the process cannot be read or is no JVM.
readers::live::LiveProcess openLiveJvm(readers::live::TaskId id);

}  // namespace jdump
