#pragma once

#include <string_view>

#include "model/backend.h"

namespace jdump::spi {

/// A kind of dump that is text, such as a log. api/text_formats.def lists them.
struct TextFormat {
  DumpFormat format;
  /// "a" or "an", to go before its name.
  std::string_view article;
  /// The text may be only the beginning of the file.
  bool (*recognizes)(std::string_view text);
  /// Throws only if the file is over the limit.
  backend::Dump (*read)(std::string_view text);
  /// For a format of which a log may hold several, anywhere in it: the text of each, for `read`.
  std::vector<std::string_view> (*split)(std::string_view text) = nullptr;
};

}  // namespace jdump::spi
