#include "report/html/markup.h"

#include <fmt/format.h>

#include <array>

#include "util/unreachable.h"

namespace jdump::report {
namespace {

// Each opening mark is followed by a class or an anchor, and then by kContent.
constexpr char kSpan = '\1';
constexpr char kLink = '\2';
constexpr char kContent = '\3';
constexpr char kSpanEnd = '\4';
constexpr char kLinkEnd = '\5';

std::string linkTo(std::string_view anchor, std::string_view text) {
  return fmt::format("{}{}{}{}{}", kLink, anchor, kContent, text, kLinkEnd);
}

std::string_view cssClassOf(TextStyler::Style style) {
  switch (style) {
    case TextStyler::Style::Alarm: return "alarm";
    case TextStyler::Style::Warning: return "warning";
    case TextStyler::Style::Strong: return "strong";
    case TextStyler::Style::Faint: return "faint";
  }
  util::unreachable();
}

std::string_view replacementOf(char c) {
  switch (c) {
    case '&': return "&amp;";
    case '<': return "&lt;";
    case '>': return "&gt;";
    case '"': return "&quot;";
    case kSpan: return "<span class=\"";
    case kLink: return "<a href=\"#";
    case kContent: return "\">";
    case kSpanEnd: return "</span>";
    case kLinkEnd: return "</a>";
    default: return {};
  }
}

}  // namespace

PageStyler::PageStyler(const Report& report)
    : threads_(report.threads.begin(), report.threads.end()) {
  for (const auto& lock : analysis::firstFew(report.diagnosis.contendedLocks, kMostLocksOnPage)) {
    locks_.insert(lock.object.address());
  }
}

std::string PageStyler::link(JavaThread thread, std::string text) const {
  return threads_.contains(thread) ? linkTo(fmt::format("thread-{}", thread.id()), text) : text;
}

std::string PageStyler::link(const JavaObject& lock, std::string text) const {
  return locks_.contains(lock.address()) ? linkTo(fmt::format("lock-{:#x}", lock.address()), text)
                                         : text;
}

std::string PageStyler::paint(Style style, std::string_view text) const {
  return fmt::format("{}{}{}{}{}", kSpan, cssClassOf(style), kContent, text, kSpanEnd);
}

std::string toHtml(std::string_view marked) {
  std::string html;
  for (const char c : marked) {
    const std::string_view replacement = replacementOf(c);
    replacement.empty() ? html += c : html += replacement;
  }
  return html;
}

}  // namespace jdump::report
