#include "api/text_formats.h"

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

}  // namespace jdump::api
