#include "report/wording/escaping.h"

#include <fmt/core.h>
#include <unicode/utf8.h>

#include <algorithm>

namespace jdump::report {
namespace {

bool isControl(UChar32 c) {
  const bool breaksOrReorders = (c >= 0x2028 && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
  const bool isNotXml = c == 0xfffe || c == 0xffff;
  return c < 0x20 || (c >= 0x7f && c <= 0x9f) || breaksOrReorders || isNotXml;
}

std::string sanitized(std::string_view bytes, bool escapeControls) {
  if (std::all_of(bytes.begin(), bytes.end(), [](char c) { return c >= ' ' && c <= '~'; })) {
    return std::string(bytes);
  }
  std::string out;
  for (std::size_t next = 0; next < bytes.size();) {
    const std::size_t start = next;
    UChar32 c = 0;
    U8_NEXT(reinterpret_cast<const std::uint8_t*>(bytes.data()), next, bytes.size(),
            c);  // NOLINT: ICU's macro
    if (c < 0) {
      out += "\uFFFD";
    } else if (escapeControls && isControl(c)) {
      out += fmt::format("\\u{:04x}", c);
    } else {
      out += bytes.substr(start, next - start);
    }
  }
  return out;
}

}  // namespace

std::string validUtf8(std::string_view bytes) { return sanitized(bytes, false); }
std::string printable(std::string_view bytes) { return sanitized(bytes, true); }

}  // namespace jdump::report
