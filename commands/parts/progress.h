#pragma once

#include "jdump/jdump.h"

namespace jdump::commands {

/// The options, with a line of progress on standard error for a long unpacking or trace, if that is
/// a terminal.
OpenOptions withProgress(OpenOptions options);
/// Erases that line.
void clearProgress();

}  // namespace jdump::commands
