#pragma once

#include <optional>
#include <string>

#include "jdump/image.h"
#include "jdump/stack.h"

// Which native code is the system's, and which a person would want to see.

namespace jdump::analysis {

/// Without its folder.
std::optional<std::string> moduleName(const NativeFrame& frame);
/// In the C or C++ library.
bool isInSystemLibrary(const NativeFrame& frame);
bool isCLibrary(const ImageModule& module);
/// Of the native functions above the Java frames; null if there is none.
const NativeFrame* newestOutsideSystem(const JavaStack& stack);

}  // namespace jdump::analysis
