#include "javalib/strings.h"

#include "spi/limits.h"
#include "spi/text.h"

namespace jdump::javalib {
namespace {

std::string decode(const spi::Object& array, std::size_t bytesPerChar) {
  const spi::ArrayShape shape = array.heap().arrayShape(array.address());
  const std::size_t size = std::size_t{shape.length} * shape.elementSize;
  if (size / bytesPerChar > spi::limits::kStringLength) {
    spi::overLimit("the string at {:#x} is longer than {} characters", array.address(),
                   spi::limits::kStringLength);
  }
  const auto bytes = array.heap().memory().bytes(shape.data, size);
  std::u16string text(size / bytesPerChar, u'\0');
  for (std::size_t i = 0; i < text.size(); ++i) {
    text[i] = static_cast<char16_t>(
        spi::littleEndian(std::span(bytes).subspan(i * bytesPerChar, bytesPerChar)));
  }
  return spi::fromUtf16(text);
}

}  // namespace

std::string readString(const spi::Object& string) {
  if (string.view().name() == "[C") return decode(string, 2);
  const spi::Object value = string.expect("java.lang.String").required("value");
  if (!string.has("coder")) return decode(value.expect("[C"), 2);
  const bool isLatin1 = string.integer("coder") == 0;
  return decode(value.expect("[B"), isLatin1 ? 1 : 2);
}

std::optional<std::string> stringField(const spi::Object& holder, std::string_view field) {
  const auto string = holder.reference(field);
  return string ? std::optional(readString(*string)) : std::nullopt;
}

}  // namespace jdump::javalib
