#pragma once

#include "cli/command_io.h"

namespace jdump::cli {

ExitStatus runCompare(const Options& options);

}  // namespace jdump::cli
