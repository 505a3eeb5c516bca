#pragma once

#include "analysis/triage/incidents.h"

namespace jdump::analysis {

/// Merges the incidents that are the core, the log and the console's excerpt of one process.
std::vector<Incident> pairCoresWithLogs(std::vector<Incident> incidents);

}  // namespace jdump::analysis
