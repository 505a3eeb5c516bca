#pragma once

#include <string>
#include <string_view>

#include "analysis/crash/crash_site.h"

namespace jdump::analysis {

/// The prefix of a crash's signature when the cause is not known.
constexpr std::string_view kUnknownCause = "unknown: ";

struct Signature {
  std::string text;
  /// False if a name or a frame that it should have was missing, so that it may fit several bugs.
  bool isComplete = true;
  /// The text under the rules of version 1, which lists of known signatures may have.
  std::string inVersion1 = {};
};

Signature signatureOf(const Crash& crash, const CrashSite& site);
/// For a trigger that has an exception.
std::string signatureOf(const Trigger& trigger);

}  // namespace jdump::analysis
