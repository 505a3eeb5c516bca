#include "report/text/explanation.h"

#include <fmt/core.h>

#include <utility>

#include "analysis/findings/finding_kinds.h"
#include "analysis/report_selection.h"
#include "report/text/cycle.h"
#include "report/wording/escaping.h"
#include "report/wording/groups.h"
#include "report/wording/paths.h"
#include "report/wording/phrases.h"
#include "report/wording/reasons.h"

namespace jdump::report {
namespace {

/// The numbers in the name of a lambda's class mean nothing to a reader.
std::string taskClassText(std::string_view name) {
  const std::size_t lambda = name.find("$$Lambda");
  return (lambda != std::string_view::npos ? "lambda of " : "") +
         classText(name.substr(0, lambda), Names::Short);
}

struct SentencePartWriter {
  std::string operator()(const std::string& text) const { return printable(text); }
  std::string operator()(analysis::Count count) const {
    return countedWithCommas(count.number, count.noun);
  }
  std::string operator()(analysis::Size size) const { return sizeText(size.bytes); }
  std::string operator()(JavaThread thread) const { return quoted(thread); }
  std::string operator()(const std::vector<JavaThread>& threads) const {
    return quoted(threads, kMostNames);
  }
  std::string operator()(const JavaObject& object) const { return describe(object, Names::Short); }
  std::string operator()(const analysis::TypeOf& type) const {
    return typeOf(type.object, Names::Short);
  }
  std::string operator()(const analysis::NamedGroup& group) const {
    return nameOfGroup(group.threads);
  }
  std::string operator()(const analysis::ThreadAction& action) const { return reasonFor(action); }
  std::string operator()(const analysis::AwaitedBy& wait) const {
    return awaitedBy(wait.action).value_or("a signal");
  }
  std::string operator()(JavaMethod method) const { return describe(method); }
  std::string operator()(const JavaLocation& place) const { return describe(place, Names::Short); }
  std::string operator()(std::chrono::nanoseconds time) const { return durationText(time); }
};

void writeGroups(const std::vector<analysis::ThreadsAtPlace>& groups, std::string_view indent,
                 bool withActions, std::ostream& out) {
  for (const analysis::ThreadsAtPlace& group : analysis::firstFew(groups, analysis::kMostPlaces)) {
    out << indent << describe(group, withActions) << '\n';
  }
  if (groups.size() > analysis::kMostPlaces)
    out << indent << "and others at "
        << counted(groups.size() - analysis::kMostPlaces, "more place") << '\n';
}

}  // namespace

std::string textOf(const analysis::Sentence& sentence) {
  std::string text;
  for (const auto& part : sentence) {
    text += std::visit(SentencePartWriter(), part);
  }
  return text;
}

std::string causesText(const analysis::Finding& finding, bool withNext, std::size_t labelWidth) {
  std::string lines;
  for (const auto& [type, count] : analysis::firstFew(finding.queued, kMostNames)) {
    lines += fmt::format("{}{} × {}", lines.empty() ? "  Queued   " : ", ", count,
                         taskClassText(type.name()));
  }
  if (!lines.empty()) lines += '\n';
  std::string_view before = "  Pending  ";
  for (const auto& [call, function] : analysis::firstFew(finding.stages, kMostNames)) {
    lines += std::exchange(before, ", after ");
    lines += call + "(" + (function ? taskClassText(*function) : "") + ")";
  }
  if (!finding.stages.empty())
    lines += finding.stages.size() > kMostNames ? ", after more\n" : "\n";
  const auto add = [&](std::string_view label, const analysis::Sentence& sentence) {
    lines += fmt::format("  {:<{}}{}\n", label, labelWidth, textOf(sentence));
  };
  for (const analysis::Cause& cause : finding.causes) {
    add(cause.isCertain ? "Because" : "Likely", cause.what);
  }
  if (withNext && !finding.next.empty()) add("Next", finding.next);
  return lines;
}

void writeExplanation(const analysis::Finding& finding, std::ostream& out) {
  const analysis::Explanation& explanation = *finding.explanation();
  for (const Holder& holder : explanation.holders) {
    out << "  " << amountText(holder, explanation.countsClasses) << "  " << describe(holder)
        << '\n';
    const bool isFirst = &holder == &explanation.holders.front();
    for (const std::string& line : isFirst ? detailsOf(holder) : otherPathsText(holder)) {
      out << "    " << line << '\n';
    }
  }
  writeGroups(explanation.places, "  ", !explanation.namesAction, out);
  for (const analysis::Sentence& line : explanation.details) {
    out << "  " << textOf(line) << '\n';
  }
  if (!explanation.evidence.empty()) out << "  " << textOf(explanation.evidence) << '\n';
  writeGroups(explanation.others, "    ", true, out);
  if (finding.kind->blocked == analysis::FindingKind::Blocked::ByWaitGraph)
    out << otherThreadsLine("Stuck because of this", finding.blocked,
                            analysis::threadsPlacedBy({&finding, 1}));
}

}  // namespace jdump::report
