#pragma once

#include <map>
#include <set>
#include <string>

#include "test/support/cores.h"

// Comparisons of a report with what the live VM said.
namespace jdump::test {

enum class LiveVmKind { HotSpot, OpenJ9 };

/// Name, id, daemon, priority, state, JNIEnv, native id, blocking object and every frame.
void expectThreadEqualsLive(const Json& thread, const Json& live,
                            LiveVmKind vm = LiveVmKind::HotSpot);
void expectThreadsEqualLive(const Json& report, const Json& live);
Strings textsOf(const Json& list);
/// Method, bci and line of each frame.
Strings framesOf(const Json& thread);

enum class Addresses { Same, Moved };

/// State, frame and lock lines, and the locked ownable synchronizers.
void expectJstackEqualsLive(const Core& core, int release, Addresses addresses,
                            const Strings& arguments = {});

/// For each finding, its kind and the names of its threads and of those behind them.
std::set<std::string> findingsOf(const Json& report);
/// The findings of a scenario that hangs, or nearly does.
const std::set<std::string>& findingsOfHang(const std::string& scenario);
/// The findings of restingScenarios().
const std::set<std::string>& restingFindings();

}  // namespace jdump::test
