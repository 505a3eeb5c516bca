#pragma once

#include <span>

#include "spi/text_format.h"

namespace jdump::api {

/// The formats listed in text_formats.def, in that order.
std::span<const spi::TextFormat> textFormats();

}  // namespace jdump::api
