#pragma once

#include <ostream>
#include <string>

#include "analysis/diagnosis.h"

// For a diagnosis that has a crash.
namespace jdump::report {

/// What happened, and on which thread.
std::string crashHeadline(const analysis::Diagnosis& diagnosis);
/// Where it happened, and the registers.
void writeCrash(const analysis::Diagnosis& diagnosis, std::ostream& out);

}  // namespace jdump::report
