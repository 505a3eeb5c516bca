#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// Types and primitive values as Java writes them.
namespace jdump::javalib {

/// "java.lang.String[]" for "[Ljava/lang/String;".
std::string typeName(std::string_view descriptor);

/// `type` is a descriptor's character. A byte or a short has been widened to an int.
std::string primitiveText(char type, std::uint64_t bits);

}  // namespace jdump::javalib
