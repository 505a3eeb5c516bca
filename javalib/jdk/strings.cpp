#include "javalib/jdk/strings.h"

#include "spi/limits.h"
#include "util/text.h"

namespace jdump::javalib {
namespace {

StringStart decode(const spi::Object& array, std::size_t bytesPerChar, std::size_t most,
                   std::size_t used = SIZE_MAX) {
  const spi::ArrayShape shape = array.heap().arrayShape(array.address());
  const std::size_t length =
      std::min(used, std::size_t{shape.length} * shape.elementSize / bytesPerChar);
  std::u16string text(std::min(length, most), u'\0');
  const auto bytes = shape.firstBytes(array.heap().memory(), text.size() * bytesPerChar);
  for (std::size_t i = 0; i < text.size(); ++i) {
    text[i] = static_cast<char16_t>(
        spi::littleEndian(std::span(bytes).subspan(i * bytesPerChar, bytesPerChar)));
  }
  const bool isCut = length > most;
  const bool splitsPair = isCut && (text.back() & 0xfc00) == 0xd800;
  if (splitsPair) text.pop_back();
  return {util::fromUtf16(text), isCut};
}

// OpenJ9 for Java 8 has a count, whose sign tells wide text from narrow if strings are compact.
StringStart decodeCounted(const spi::Object& string, const spi::Object& value, std::size_t most) {
  const spi::Class& type = string.view();
  const spi::Field* flag = type.findField("COMPACT_STRINGS", true);
  if (flag == nullptr) flag = type.findField("enableCompression", true);
  const bool isCompact =
      flag != nullptr && string.heap().memory().u8(type.staticBase() + flag->offset) != 0;
  const std::int64_t count = string.integer("count");
  return decode(value, isCompact && count >= 0 ? 1 : 2, most,
                static_cast<std::size_t>(count & INT32_MAX));
}

}  // namespace

StringStart readStringStart(const spi::Object& string, std::size_t most) {
  if (string.view().name() == "[C") return decode(string, 2, most);
  const spi::Object value = string.expect("java.lang.String").required("value");
  if (string.has("count") && !string.has("coder")) return decodeCounted(string, value, most);
  if (!string.has("coder")) return decode(value.expect("[C"), 2, most);
  const bool isLatin1 = string.integer("coder") == 0;
  return decode(value.expect("[B"), isLatin1 ? 1 : 2, most);
}

std::string readString(const spi::Object& string) {
  StringStart start = readStringStart(string, spi::limits::kStringLength);
  if (start.isCut) {
    spi::overLimit("the string at {:#x} is longer than {} characters", string.address(),
                   spi::limits::kStringLength);
  }
  return std::move(start.text);
}

std::optional<std::string> stringField(const spi::Object& holder, std::string_view field) {
  const auto string = holder.reference(field);
  return string ? std::optional(readString(*string)) : std::nullopt;
}

}  // namespace jdump::javalib
