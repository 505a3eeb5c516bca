#pragma once

#include <string_view>

#include "model/backend.h"

// The javacore.*.txt that OpenJ9 writes on request and as it dies.
namespace jdump::j9 {

bool isJavacore(std::string_view file);
/// Throws only if the file is over the limit.
backend::Dump readJavacore(std::string_view file);

}  // namespace jdump::j9
