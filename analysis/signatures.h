#pragma once

#include <string>

#include "analysis/crash_site.h"
#include "analysis/findings.h"

// Names for bugs, which are the same each time that one strikes. docs/triage.md has their rules.
namespace jdump::analysis {

/// It rises with any change to the rules that would give an old bug a new name.
constexpr int kSignatureVersion = 1;

/// How the signature of a crash begins whose cause is not known.
constexpr std::string_view kUnknownCause = "unknown: ";

struct Signature {
  std::string text;
  /// False if a name or a frame that it should have was missing, so that it may fit several bugs.
  bool isComplete = true;
};

std::string signatureOf(const Finding& finding);
Signature signatureOf(const Crash& crash, const CrashSite& site);

/// Without parameters, template arguments, or the suffixes of clones and of processors' variants.
std::string plainFunctionName(std::string_view symbol);

}  // namespace jdump::analysis
