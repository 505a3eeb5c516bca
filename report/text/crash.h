#pragma once

#include <ostream>
#include <string>

#include "analysis/diagnosis.h"

namespace jdump::report {

void writeRegisters(const std::vector<Register>& registers, std::ostream& out);

// The rest is for a diagnosis that has a crash.

/// What happened, and on which thread.
std::string crashHeadline(const analysis::Diagnosis& diagnosis);
/// Where it happened, why, and what to do.
void writeCrash(const analysis::Diagnosis& diagnosis, std::ostream& out);

}  // namespace jdump::report
