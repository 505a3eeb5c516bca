#include "report/wording/text_style.h"

#include <fmt/format.h>

#include <array>

#include "util/unreachable.h"

namespace jdump::report {

namespace {

std::string_view terminalCodeOf(TextStyler::Style style) {
  switch (style) {
    case TextStyler::Style::Alarm: return "1;31";
    case TextStyler::Style::Warning: return "33";
    case TextStyler::Style::Strong: return "1";
    case TextStyler::Style::Faint: return "2";
  }
  util::unreachable();
}

}  // namespace

std::string TerminalStyler::paint(Style style, std::string_view text) const {
  return fmt::format("\x1b[{}m{}\x1b[0m", terminalCodeOf(style), text);
}

}  // namespace jdump::report
