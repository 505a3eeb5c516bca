#pragma once

#include <set>

#include "analysis/triage/incidents.h"
#include "commands/command.h"

namespace jdump::commands {

/// --fail-on and --known.
class FailOn {
 public:
  static Options options();
  explicit FailOn(const Arguments& given);

  bool isAsked() const { return !kinds_.empty(); }
  const std::set<std::string>& known() const { return known_; }
  /// `symptoms` are all that the command has proved.
  ExitStatus statusOf(const std::set<analysis::Symptom>& symptoms, bool isIncomplete) const;

 private:
  std::set<std::string> kinds_;
  /// The signatures that it passes over.
  std::set<std::string> known_;
};

}  // namespace jdump::commands
