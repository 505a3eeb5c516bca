#pragma once

#include "analysis/findings/finding.h"
#include "analysis/observations.h"

namespace jdump::analysis {

/// Why nobody signals.
struct FailureBehindWait {
  std::vector<Cause> causes = {};
  Sentence next = {};
  /// "its executor has been shut down". Empty unless what failed was to end this very wait.
  Sentence clause = {};
};

/// "IOException, thrown at Job.run(Job.java:12)".
Sentence describeThrown(const ThrownException& thrown, const Observations& observed);

enum class WaitProspect { Unknown, HasLasted, Hopeless };

/// Most programs have harmless failures. So the more hope there is for the wait, the nearer to it a
/// failure must be to count.
std::optional<FailureBehindWait> findFailureBehind(JavaThread waiter, WaitProspect prospect,
                                                   const Observations& observed);

/// For a thread that sleeps in a loop, in which it has had the same exception again and again.
std::optional<FailureBehindWait> findRetriedFailure(JavaThread sleeper,
                                                    const Observations& observed);

}  // namespace jdump::analysis
