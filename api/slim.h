#pragma once

#include "api/input_search.h"

namespace jdump::api {

/// jdump::slim() for a core that has been found. Throws Failure.
std::vector<Problem> slimInput(const Input& input, const SlimOptions& content,
                               const OpenOptions& options, std::ostream& out);

}  // namespace jdump::api
