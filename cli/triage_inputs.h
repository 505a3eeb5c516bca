#pragma once

#include "analysis/triage/incidents.h"
#include "cli/options.h"

namespace jdump::cli {

/// Reads the files that were named, and the dumps and reports in the folders, on every processor.
analysis::Evidence gatherEvidence(const Options& options);

}  // namespace jdump::cli
