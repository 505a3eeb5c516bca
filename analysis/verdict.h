#pragma once

#include <string_view>

#include "analysis/findings/finding.h"

namespace jdump::analysis {

/// What a report, or a comparison, begins with. Every format words it, and none decides it anew.
struct Verdict {
  enum class Kind {
    Crash,
    Finding,
    Exception,  ///< The VM wrote the dump because of one.
    NoJvm,
    Incomplete,
    NothingFound,
    // Only a comparison has these, and it has them in place of NothingFound.
    Stuck,
    Moving,
    Idle,
  };

  /// As in JSON. For a finding it is the name of its kind.
  std::string_view name() const;

  Kind kind = Kind::NoJvm;
  /// The worst finding, unless it is the `cause`. It may follow a crash. Null if there is none.
  const Finding* finding = nullptr;
  /// The finding that explains the crash, or the other finding; or null.
  const Finding* cause = nullptr;
};

struct Diagnosis;
/// For one whose findings and blind spots are all there.
Verdict verdictOf(const Diagnosis& diagnosis);

}  // namespace jdump::analysis
