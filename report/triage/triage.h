#pragma once

#include <istream>
#include <ostream>
#include <string_view>

#include "analysis/triage/incidents.h"

namespace jdump::report {

void writeTriageText(const analysis::Triage& triage, std::ostream& out);
void writeTriageMarkdown(const analysis::Triage& triage, std::ostream& out);
void writeTriageJunit(const analysis::Triage& triage, std::ostream& out);
void writeTriageJson(const analysis::Triage& triage, std::ostream& out);

/// Whether a file that begins so is one of our JSON reports.
bool isSavedReport(std::string_view beginning);
/// What a JSON report, of one dump or of a triage, says. Throws std::runtime_error with the cause.
analysis::Evidence readSavedReport(std::istream& in, const std::string& path);

}  // namespace jdump::report
