#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "jdump/java_thread.h"

namespace jdump::analysis {

/// A thread must match one entry of each list that is not empty.
struct ThreadFilter {
  /// The names of JVMTI's bits and of Thread.State.
  static std::vector<std::string_view> stateNames();

  /// The name as stateNames() has it, whatever its case; none if it is not among them.
  static std::optional<std::string> stateNamed(std::string given);

  bool isEmpty() const { return nameGlobs.empty() && states.empty() && frameGlobs.empty(); }
  bool matches(JavaThread thread) const;

  std::vector<std::string> nameGlobs;
  std::vector<std::string> states;
  /// Each is for a class, a method, or both with a dot between them.
  std::vector<std::string> frameGlobs = {};
};

}  // namespace jdump::analysis
