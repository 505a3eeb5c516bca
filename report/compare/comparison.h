#pragma once

#include <map>
#include <ostream>

#include "analysis/compare/comparison.h"

namespace jdump::report {

struct ComparisonReport {
  const analysis::Comparison& comparison;
  bool color = false;
};

void writeComparisonText(const ComparisonReport& report, std::ostream& out);
void writeComparisonJson(const ComparisonReport& report, std::ostream& out);
void writeComparisonHtml(const ComparisonReport& report, std::ostream& out);

using ComparisonWriter = void (*)(const ComparisonReport&, std::ostream&);

inline std::map<std::string, ComparisonWriter> comparisonFormats() {
  return {
      {"text", writeComparisonText}, {"json", writeComparisonJson}, {"html", writeComparisonHtml}};
}

}  // namespace jdump::report
