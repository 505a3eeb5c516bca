#pragma once

#include <span>

#include "spi/text_format.h"

namespace jdump::api {

/// The formats listed in text_formats.def, in that order.
std::span<const spi::TextFormat> textFormats();
/// The TextFormat of a text dump. The format must not be a core's.
const spi::TextFormat& textFormatOf(const DumpFormat& format);

}  // namespace jdump::api
