#include "report/pen.h"

#include <fmt/format.h>

#include <array>

namespace jdump::report {

std::string TerminalPen::paint(Style style, std::string_view text) const {
  constexpr std::array kCodes{"1;31", "33", "1", "2"};
  return fmt::format("\x1b[{}m{}\x1b[0m", kCodes.at(static_cast<std::size_t>(style)), text);
}

}  // namespace jdump::report
