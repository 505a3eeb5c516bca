#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "jdump/stack.h"

// A signature is a name for a bug that is the same each time it strikes. These are the parts that
// the signatures of crashes and of findings share. docs/triage.md has their rules.

namespace jdump::analysis {

/// Must be raised with any change to the rules that would give an old bug a new name.
constexpr int kSignatureVersion = 3;

/// The class and method, without the numbers of lambdas and anonymous classes; "?" for no place.
std::string stableName(const std::optional<JavaLocation>& place);
/// Without parameters, template arguments, or the suffixes of clones and of processors' variants.
std::string plainFunctionName(std::string_view symbol);
/// Without the kind of code that holds it, or a processor's suffix. None for a whole group of
/// stubs.
std::optional<std::string> plainStubName(const std::string& name);
/// Replaces every match of a regular expression.
std::string replaceAll(std::string text, const char* pattern, const char* with);

}  // namespace jdump::analysis
