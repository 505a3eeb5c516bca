#pragma once

#include <array>
#include <string>
#include <string_view>

#include "analysis/crash/crash_site.h"
#include "analysis/signature_names.h"

namespace jdump::analysis {

/// The prefix of a crash's signature when the cause is not known.
constexpr std::string_view kUnknownCause = "unknown: ";
constexpr std::string_view kOutOfMemory = "oom: ";

/// A signature under the rules of each earlier version, from 1 on. Lists of known signatures and
/// saved reports may have any of them.
using EarlierSignatures = std::array<std::string, kSignatureVersion - 1>;

struct Signature {
  std::string text;
  /// False if a name or a frame that it should have was missing, so that it may fit several bugs.
  bool isComplete = true;
  EarlierSignatures earlier = {};
};

/// For a signature that no version has changed.
EarlierSignatures sameInEveryVersion(const std::string& signature);
/// The JSON key of EarlierSignatures' element at that index, such as "signature_v1".
std::string keyOfEarlierSignature(std::size_t index);

Signature signatureOf(const Crash& crash, const CrashSite& site);
/// For a trigger that has an exception.
std::string signatureOf(const Trigger& trigger);

}  // namespace jdump::analysis
