#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace jdump::test {

struct JstackThread {
  /// The state line, then the frames with their lock lines.
  std::vector<std::string> lines;
  /// Sorted.
  std::vector<std::string> synchronizers;
};

/// The Java threads of `jstack -l`, by id.
std::map<std::int64_t, JstackThread> parseJstack(const std::string& text);

/// Rewrites lines into the form on which JDK 8 and 11, whose lines for wait() differ from those of
/// later releases, agree with them.
std::vector<std::string> inOldJstackTerms(std::vector<std::string> lines);
std::vector<std::string> withoutAddresses(std::vector<std::string> lines);

}  // namespace jdump::test
