#pragma once

#include <vector>

#include "analysis/diagnosis.h"
#include "analysis/report_selection.h"

namespace jdump::report {

/// What to write of one dump.
struct Report {
  const analysis::Diagnosis& diagnosis;
  analysis::View view;
  std::vector<JavaThread> threads;
  StackDetail detail = {};
  bool isFiltered = false;
  bool color = false;
};

}  // namespace jdump::report
