#pragma once

#include "jdump/crash_evidence.h"
#include "spi/record.h"

// The section in which a slim core keeps the evidence of its crash. Users store those, so a change
// needs a new version, and the earlier ones must still be read.
namespace jdump::runtime {

inline constexpr const char* kEvidenceKey = "the evidence of the crash";

spi::Section sectionOf(const CrashEvidence& evidence);
CrashEvidence evidenceIn(const spi::Section& section);

}  // namespace jdump::runtime
