#pragma once

#include <span>
#include <string>
#include <vector>

#include "jdump/java_thread.h"

namespace jdump::analysis {

/// Methods that JUnit or TestNG is running, as "com.acme.CodecTest.decodes".
struct RunningTests {
  /// Each is there once, in order.
  std::vector<std::string> all;
  /// None if that cannot be told.
  std::optional<std::string> blamed;
};

/// The test of a stack whose newest frame is first.
std::optional<std::string> testIn(std::span<const JavaLocation> stack);

/// A test on one of the `suspects` is blamed before any other.
RunningTests findRunningTests(std::vector<JavaThread> suspects,
                              std::span<const JavaThread> threads);

}  // namespace jdump::analysis
