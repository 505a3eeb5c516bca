#include "analysis/threads/thread_filter.h"

#include <fnmatch.h>

#include <algorithm>

namespace jdump::analysis {

std::vector<std::string_view> ThreadFilter::stateNames() {
  auto names = ThreadState(UINT32_MAX).names();
  names.insert(names.end(), {"NEW", "BLOCKED", "TIMED_WAITING"});
  return names;
}

bool ThreadFilter::matches(JavaThread thread) const {
  const auto anyOrEmpty = [](const std::vector<std::string>& list, const auto& test) {
    return list.empty() || std::any_of(list.begin(), list.end(), test);
  };
  // A name such as "worker[1]" also matches itself.
  const auto hasName = [&](const std::string& glob) {
    return glob == thread.name() || fnmatch(glob.c_str(), thread.name().c_str(), 0) == 0;
  };
  const auto hasState = [&](const std::string& name) {
    const auto state = thread.state();
    if (!state) return false;
    const auto bits = state->names();
    return name == state->javaName() || std::find(bits.begin(), bits.end(), name) != bits.end();
  };
  return anyOrEmpty(nameGlobs, hasName) && anyOrEmpty(states, hasState);
}

}  // namespace jdump::analysis
