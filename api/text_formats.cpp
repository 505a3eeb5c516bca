#include "api/text_formats.h"

#include <algorithm>
#include <array>

#define TEXT_FORMAT(folder, function) \
  namespace jdump::folder {           \
  spi::TextFormat function();         \
  }
#include "api/text_formats.def"
#undef TEXT_FORMAT

namespace jdump::api {

std::span<const spi::TextFormat> textFormats() {
  static const std::array kFormats{
#define TEXT_FORMAT(folder, function) folder::function(),
#include "api/text_formats.def"
#undef TEXT_FORMAT
  };
  return kFormats;
}

const spi::TextFormat& textFormatOf(const DumpFormat& format) {
  return *std::ranges::find(textFormats(), format.id,
                            [](const spi::TextFormat& each) { return each.format.id; });
}

}  // namespace jdump::api
