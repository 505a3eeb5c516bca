#pragma once

#include "cli/command_io.h"

namespace jdump::cli {

ExitStatus runCapture(const Options& options);

/// Calls `capture` with each index of the series that the options ask for, at its time.
void takeSeries(const Options& options, const std::function<void(std::size_t)>& capture);

}  // namespace jdump::cli
