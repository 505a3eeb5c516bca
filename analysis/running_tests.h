#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "jdump/java_thread.h"

namespace jdump::analysis {

/// The method that JUnit or TestNG is running on the thread, as "com.acme.CodecTest.decodes".
std::optional<std::string> testOn(JavaThread thread);
/// Each once, in order.
std::vector<std::string> testsOn(std::span<const JavaThread> threads);

}  // namespace jdump::analysis
