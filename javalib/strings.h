#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "spi/objects.h"

namespace jdump::javalib {

/// The text of a String or a char[], as UTF-8.
std::string readString(const spi::Object& string);
/// None if the field is null.
std::optional<std::string> stringField(const spi::Object& holder, std::string_view field);

}  // namespace jdump::javalib
