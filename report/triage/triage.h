#pragma once

#include <istream>
#include <map>
#include <ostream>
#include <string_view>

#include "analysis/triage/incidents.h"

namespace jdump::report {

void writeTriageText(const analysis::Triage& triage, std::ostream& out);
void writeTriageMarkdown(const analysis::Triage& triage, std::ostream& out);
void writeTriageJunit(const analysis::Triage& triage, std::ostream& out);
void writeTriageJson(const analysis::Triage& triage, std::ostream& out);

using TriageWriter = void (*)(const analysis::Triage&, std::ostream&);

inline std::map<std::string, TriageWriter> triageFormats() {
  return {{"text", writeTriageText},
          {"json", writeTriageJson},
          {"junit", writeTriageJunit},
          {"markdown", writeTriageMarkdown}};
}

/// Whether a file that begins so is one of our JSON reports.
bool isSavedReport(std::string_view beginning);
/// What a JSON report, of one dump or of a triage, says. Throws std::runtime_error with the cause.
analysis::Evidence readSavedReport(std::istream& in, const std::string& path);

}  // namespace jdump::report
