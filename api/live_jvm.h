#pragma once

#include "jdump/live_jvm.h"
#include "readers/live/live_process.h"
#include "readers/live/process_list.h"

namespace jdump {

bool isLibjvm(const readers::live::Mapping& mapping);
/// None if it is no JVM, or may not be read.
std::optional<LiveJvm> asJvm(const readers::live::ListedProcess& process);
/// Throws, with the cause, if the process cannot be read or is no JVM.
readers::live::LiveProcess openLiveJvm(readers::live::TaskId id);

}  // namespace jdump
