
#include <fmt/format.h>

#include "analysis/memory/heap_use.h"
#include "analysis/memory/process_account.h"
#include "report/html/page_parts.h"
#include "report/text/explanation.h"
#include "report/text/memory.h"
#include "report/text/process_memory.h"
#include "report/wording/escaping.h"
#include "report/wording/paths.h"
#include "report/wording/phrases.h"

namespace jdump::report {
namespace {

constexpr std::size_t kColors = 5;

double percentOf(std::uint64_t part, std::uint64_t whole) {
  return whole != 0 ? std::min(100.0, 100 * static_cast<double>(part) / static_cast<double>(whole))
                    : 0;
}

/// A box is as wide as its share of the box above it, and what it holds hangs below.
void writeBoxes(std::span<const HeldObjects> all, std::uint64_t whole, std::size_t levels,
                std::ostream& out) {
  out << "<div class=\"boxes\">";
  for (const HeldObjects& each : levels != 0 ? all : all.first(0)) {
    out << fmt::format(R"(<div style="width:{:.2f}%"><span title="{}: {}">{}</span>)",
                       percentOf(each.retainedBytes, whole), sizeText(each.retainedBytes),
                       toHtml(describe(each)), toHtml(describe(each)));
    writeBoxes(each.held, each.retainedBytes, levels - 1, out);
    out << "</div>";
  }
  out << "</div>";
}

void writeMap(const MemoryUse& use, std::ostream& out) {
  constexpr std::size_t kLevels = 4;
  out << R"(<div class="map boxes" role="group" aria-label="The heap by its holders">)";
  for (std::size_t i = 0; i < use.holders.size(); ++i) {
    const Holder& holder = use.holders[i];
    const std::string label =
        toHtml(printable(holder.name)) + ", " + sizeText(holder.retainedBytes);
    out << fmt::format(
        R"(<div class="color{}" style="width:{:.2f}%"><a href="#holder-{}" title="{}">{}</a>)",
        i % kColors, percentOf(holder.retainedBytes, use.reachable->liveBytes), i, label, label);
    writeBoxes(holder.held, holder.retainedBytes, kLevels, out);
    out << "</div>";
  }
  out << "</div>\n";
}

void writeBranches(std::span<const HeldObjects> all, std::ostream& out) {
  for (const HeldObjects& each : all) {
    const std::string text =
        fmt::format("<b>{}</b> {}", sizeText(each.retainedBytes), toHtml(describe(each)));
    if (each.held.empty()) {
      out << "<p>" << text << "</p>\n";
      continue;
    }
    out << "<details><summary>" << text << "</summary>\n";
    writeBranches(each.held, out);
    out << "</details>\n";
  }
}

void writeHolderTrees(const HolderList& list, bool isOfHeap, std::ostream& out) {
  out << "<h3>" << list.title << "</h3>\n";
  for (std::size_t i = 0; i < list.holders->size(); ++i) {
    const Holder& holder = (*list.holders)[i];
    out << fmt::format(R"(<details class="holder color{}"{}{}><summary><b>{}</b> {} {}</summary>)",
                       i % kColors, isOfHeap ? fmt::format(R"( id="holder-{}")", i) : "",
                       isOfHeap && i == 0 ? " open" : "", amountText(holder, list.countsClasses),
                       percentText(holder.amount, list.whole), toHtml(describe(holder)));
    out << fmt::format("\n<p class=\"faint\">{:#x}{}</p>\n", holder.address,
                       holder.madeOf.empty() ? "" : "; " + toHtml(madeOfText(holder)));
    for (const std::string& line : otherPathsText(holder)) {
      out << "<p>" << toHtml(line) << "</p>\n";
    }
    writeBranches(holder.held, out);
    out << "</details>\n";
  }
}

void writeAccount(const MemoryUse& use, std::ostream& out) {
  for (const std::string& line : accountLines(use)) {
    out << "<p>" << toHtml(line) << "</p>\n";
  }
  Rows rows;
  if (use.process)
    out << R"(<div class="account boxes" role="img" aria-label="The process by its areas">)";
  for (std::size_t i = 0; i < use.areas.size(); ++i) {
    const MemoryArea& area = use.areas[i];
    const std::string more = areaText(area, use);
    if (!area.residentBytes || !use.process) {
      rows.push_back({analysis::areaNoun(area.kind), more});
      continue;
    }
    const std::string size = sizeText(*area.residentBytes);
    rows.push_back(
        {analysis::areaNoun(area.kind), size + " resident" + (more.empty() ? "" : "; " + more)});
    out << fmt::format(
        R"(<div class="color{0}" style="width:{1:.2f}%"><span title="{2}, {3}">{2}, {3}</span></div>)",
        i % kColors, percentOf(*area.residentBytes, use.process->residentBytes),
        analysis::areaNoun(area.kind), size);
  }
  if (use.process) out << "</div>\n";
  if (use.process && !quotasText(*use.process).empty())
    rows.push_back({"limits", quotasText(*use.process)});
  const Allocator allocator = use.allocator.value_or(Allocator());
  for (const NativeBlocks& blocks : allocator.owners) {
    rows.push_back(
        {"in malloc", sizeText(blocks.bytes) + " in " + textOf(analysis::describeBlocks(blocks))});
  }
  writeRowTable(rows, out);
}

}  // namespace

void writeMemorySection(const MemoryUse& use, std::ostream& out) {
  out << "<section id=\"memory\"><h2>Memory</h2>\n<h3>The process</h3>\n";
  writeAccount(use, out);
  if (use.reachable) {
    out << "<h3>The heap</h3>\n<p>" << toHtml(reachableText(*use.reachable)) << "</p>\n";
    writeMap(use, out);
  }
  for (const HolderList& list : holderListsOf(use)) {
    writeHolderTrees(list, list.holders == &use.holders, out);
  }
  out << "</section>\n";
}

}  // namespace jdump::report
