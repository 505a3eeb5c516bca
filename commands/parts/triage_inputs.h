#pragma once

#include "analysis/triage/incidents.h"
#include "commands/parts/inputs.h"

namespace jdump::commands {

struct TriageInputs {
  analysis::Evidence evidence;
  /// The files that gave an incident.
  std::vector<std::filesystem::path> sources;
};

/// Reads the files that were named, and the dumps and reports in the folders, on every processor.
/// The file `output` is left out.
TriageInputs gatherEvidence(const Inputs& named, HeapTracing tracing,
                            const std::optional<std::filesystem::path>& output);

}  // namespace jdump::commands
