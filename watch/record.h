#pragma once

#include "analysis/compare/comparison.h"

namespace jdump::watch {

/// What is known of one incident.
struct Record {
  /// From one dump's report.
  static Record of(const analysis::Diagnosis& diagnosis, std::string occasion);
  /// Of a hang, from what a series shows, with those of its symptoms that count.
  static Record of(const analysis::Comparison& comparison, std::set<analysis::Symptom> symptoms);

  /// For a test that the report itself does not name.
  void nameTest(const std::optional<std::string>& test);

  /// "hang", "crash", "memory" or "timeout". The names of its files begin with it.
  std::string occasion;
  analysis::Incident incident;
  /// The first screen.
  std::string text;
  /// Each of these two is empty if there is none.
  std::string page = {};
  std::string dump = {};
  std::string dumpSuffix = ".core";
};

}  // namespace jdump::watch
