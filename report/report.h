#pragma once

#include <ostream>
#include <vector>

#include "analysis/diagnosis.h"
#include "analysis/selection.h"

namespace jdump::report {

struct Report {
  const analysis::Diagnosis& diagnosis;
  analysis::View view;
  std::vector<JavaThread> threads;
  StackDetail detail = {};
  bool isFiltered = false;
  bool color = false;
};

void writeText(const Report& report, std::ostream& out);
void writeJson(const Report& report, std::ostream& out);
void writeJstack(const Report& report, std::ostream& out);
void writeHtml(const Report& report, std::ostream& out);

/// Makes every report of the dump and keeps none, so that all that they need has been read.
void rehearse(const Dump& dump, SlimDetail detail);

}  // namespace jdump::report
