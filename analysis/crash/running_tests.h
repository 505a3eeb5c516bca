#pragma once

#include <span>
#include <string>
#include <vector>

#include "jdump/java_thread.h"

namespace jdump::analysis {

/// The methods that JUnit or TestNG is running on the threads, as "com.acme.CodecTest.decodes".
/// Each is there once, in order.
std::vector<std::string> testsOn(std::span<const JavaThread> threads);

}  // namespace jdump::analysis
