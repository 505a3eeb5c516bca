#pragma once

#include "cli/command_io.h"

// The commands and options that read a live JVM.
namespace jdump::cli {

ExitStatus runCapture(const Options& options);

/// For --pid: takes the captures into files that have no name and end with this process, and makes
/// those the inputs.
Options withCapturesAsInputs(Options options);

}  // namespace jdump::cli
