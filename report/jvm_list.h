#pragma once

#include <ostream>
#include <span>

#include "jdump/live_jvm.h"

namespace jdump::report {

void writeJvmsText(std::span<const LiveJvm> jvms, std::ostream& out);
void writeJvmsJson(std::span<const LiveJvm> jvms, std::ostream& out);

}  // namespace jdump::report
