#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "report/report.h"
#include "report/wording/text_style.h"

namespace jdump::report {

/// The page lists no more contended locks than this.
constexpr std::size_t kMostLocksOnPage = 1000;

/// Marks text with control characters, which escaped text never has. toHtml() turns them into
/// elements.
class PageStyler final : public TextStyler {
 public:
  PageStyler() = default;
  /// It links only to what the report shows.
  explicit PageStyler(const Report& report);

  std::string link(JavaThread thread, std::string text) const override;
  std::string link(const JavaObject& lock, std::string text) const override;
  /// Makes a link of each name in quotes that only one thread has.
  std::string withNamesLinked(std::string_view marked) const;

 private:
  std::string paint(Style style, std::string_view text) const override;

  std::unordered_set<JavaThread> threads_;
  /// By the name in quotes. None if several threads have it.
  std::unordered_map<std::string, std::optional<JavaThread>> byName_;
  std::unordered_set<Address> locks_;
};

/// The only way by which text gets into the page.
std::string toHtml(std::string_view marked);

}  // namespace jdump::report
