#include "j9/javacore/text.h"

namespace jdump::j9::javacore {
namespace {

bool beginsSection(std::string_view record, std::string_view section) {
  return record.starts_with("0SECTION") && record.find(section) != std::string_view::npos;
}

const runtime::Title& javacoreTitle() {
  static const runtime::Title kTitle{
      "0SECTION", runtime::Pattern(R"(0SECTION\s+TITLE subcomponent( dump routine)?)")};
  return kTitle;
}

bool isTitle(std::string_view line) { return javacoreTitle().matches(line); }

bool hasTag(std::string_view line) {
  static const runtime::Pattern kTag(R"(^(NULL|\d[A-Z]{2}[A-Z\d]+)(\s|$))");
  return runtime::partialMatch(line, kTag);
}

}  // namespace

bool Text::isJavacore(std::string_view file) { return runtime::hasTitle(file, javacoreTitle()); }

Text::Text(std::string_view file) : text_(runtime::plainText(file, javacoreTitle())) {
  for (const std::string_view line : runtime::linesOf(text_)) {
    if (isTitle(line) && !section("THREADS").empty()) {
      isFollowed_ = true;
      break;
    }
    // What was pasted above the javacore may be its own first lines.
    if (isTitle(line)) records_.clear();
    if (isWhole_ || (records_.empty() && !isTitle(line))) continue;
    if (hasTag(line) || records_.empty()) {
      records_.push_back(line);
    } else {
      records_.back() = {records_.back().data(), line.data() + line.size()};
    }
    isWhole_ = line.starts_with("NULL") && line.find("END OF DUMP") != std::string_view::npos;
  }
}

runtime::Lines Text::section(std::string_view name) const {
  const auto first = std::ranges::find_if(
      records_, [&](std::string_view record) { return beginsSection(record, name); });
  if (first == records_.end()) return {};
  return {first, std::find_if(first + 1, records_.end(),
                              [](std::string_view record) { return beginsSection(record, ""); })};
}

std::string_view tagOf(std::string_view record) {
  return record.substr(0, record.find_first_of(" \t\n"));
}

}  // namespace jdump::j9::javacore
