#pragma once

#include <span>

#include "spi/text_format.h"

namespace jdump::api {

/// Those of text_formats.def, in its order.
std::span<const spi::TextFormat> textFormats();

}  // namespace jdump::api
