#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

#include "jdump/dump.h"
#include "spi/failure.h"

namespace jdump::spi {

/// The reads that a reader went on without, and why they failed. `what` names the thing that is
/// read, in the same words each time. The result of readDetail() and readEvidence() is as for
/// probe().
class Gaps {
 public:
  /// For what only adds to a report, such as a line number or a socket's timeout.
  auto readDetail(std::string_view what, const auto& read) {
    return catchFailure(read, [&](const Problem& problem) { note(what, problem, false); });
  }
  /// For what a finding may rest on, such as a lock's owner or a pool's queue.
  auto readEvidence(std::string_view what, const auto& read) {
    return catchFailure(read, [&](const Problem& problem) { note(what, problem, true); });
  }

  const std::vector<Gap>& all() const { return gaps_; }

 private:
  void note(std::string_view what, const Problem& problem, bool couldHideFinding) {
    const auto known = std::ranges::find(gaps_, what, &Gap::what);
    if (known != gaps_.end()) {
      ++known->count;
      known->couldHideFinding = known->couldHideFinding || couldHideFinding;
    } else {
      gaps_.push_back({std::string(what), problem, couldHideFinding, 1});
    }
  }

  std::vector<Gap> gaps_;
};

}  // namespace jdump::spi
