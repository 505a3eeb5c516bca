#include "report/text/process_memory.h"

#include <fmt/format.h>

#include "analysis/how_much.h"
#include "analysis/memory/heap_use.h"
#include "analysis/memory/process_account.h"
#include "report/text/explanation.h"
#include "report/wording/paths.h"
#include "report/wording/phrases.h"

namespace jdump::report {

std::vector<std::string> accountLines(const MemoryUse& use) {
  const auto account = analysis::accountFor(use);
  if (!account) return {};
  std::vector<std::string> lines{fmt::format("The process {} resident: {}",
                                             textOf(analysis::sizeOfProcess(*use.process)),
                                             textOf(account->summary))};
  // The heap's holders follow at once.
  if (!account->holders.empty() && account->area != MemoryArea::Kind::JavaHeap)
    lines.push_back(amountText(account->holders.front(), account->countsClasses) + "  " +
                    describe(account->holders.front()));
  for (const analysis::Sentence& detail : account->details) {
    lines.push_back(textOf(detail));
  }
  const bool isTrouble = account->area != MemoryArea::Kind::JavaHeap || account->isTight;
  if (!account->next.empty() && isTrouble) lines.push_back("Next  " + textOf(account->next));
  return lines;
}

std::string areaText(const MemoryArea& area, const MemoryUse& use) {
  using enum MemoryArea::Kind;
  std::vector<std::string> parts;
  if (area.kind == Malloc && use.allocator) {
    parts.push_back(fmt::format("{} in use{}, {} free", sizeText(use.allocator->usedBytes),
                                std::ranges::count(use.areas, Direct, &MemoryArea::kind) != 0
                                    ? " with the direct buffers"
                                    : "",
                                sizeText(use.allocator->freeResidentBytes)));
  } else if (area.usedBytes != area.residentBytes || area.limitBytes) {
    parts.push_back((area.isEstimate ? "about " : "") + sizeText(area.usedBytes) +
                    (area.limitBytes ? " of " + sizeText(*area.limitBytes) : "") + " in use");
  }
  const char* noun = area.kind == Metaspace ? "class"
                     : area.kind == Stacks  ? "thread"
                     : area.kind == Malloc  ? "arena"
                                            : "buffer";
  if (area.count) parts.push_back(countedWithCommas(*area.count, noun));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string quotasText(const ProcessSize& size) {
  std::vector<std::string> parts;
  for (const auto& [quota, noun] : {std::pair(size.threads, "thread"), {size.files, "open file"}}) {
    if (quota && quota->limit)
      parts.push_back(countedWithCommas(quota->used, noun) + " of at most " +
                      withCommas(*quota->limit));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

void writeAreas(const MemoryUse& use, std::ostream& out) {
  for (const MemoryArea& area : use.areas) {
    const std::string resident = area.residentBytes ? sizeText(*area.residentBytes) : "";
    std::string line =
        use.process
            ? fmt::format("{:>14} {:>4}  {:<20} {}", resident,
                          area.residentBytes
                              ? percentText(*area.residentBytes, use.process->residentBytes)
                              : "",
                          analysis::areaNoun(area.kind), areaText(area, use))
            : fmt::format("  {:<18} {}", analysis::areaNoun(area.kind), areaText(area, use));
    out << line.erase(line.find_last_not_of(' ') + 1) << '\n';
  }
}

void writeProcessAccount(const MemoryUse& use, std::ostream& out) {
  if (!use.process) return;
  std::string_view indent;
  for (const std::string& line : accountLines(use)) {
    out << std::exchange(indent, "  ") << line << '\n';
  }
  out << '\n';
  writeAreas(use, out);
  if (const std::string quotas = quotasText(*use.process); !quotas.empty())
    out << fmt::format("{:21}{}\n", "", quotas);
  out << '\n';
}

void writeAllocator(const MemoryUse& use, std::ostream& out) {
  constexpr std::size_t kMostSizes = 4;
  if (const auto& pools = use.bufferPools)
    out << fmt::format(
        "\nNetty's pools have {}, and have handed out {}, of which {} can be reached\n",
        sizeText(pools->pooledBytes), sizeText(pools->handedOutBytes),
        sizeText(pools->reachableBytes));
  if (!use.allocator || use.allocator->owners.empty()) return;
  const auto row = [&](std::uint64_t bytes, const std::string& text) {
    if (100 * bytes >= use.allocator->usedBytes)
      out << fmt::format("{:>14} {:>4}  {}\n", sizeText(bytes),
                         percentText(bytes, use.allocator->usedBytes), text);
  };
  out << "\nIn use in malloc, by owner\n";
  for (const NativeBlocks& blocks : use.allocator->owners) {
    row(blocks.bytes, textOf(analysis::describeBlocks(blocks)));
  }
  out << "\nIn use in malloc, by size\n";
  std::vector<BlockSizes> sizes = use.allocator->sizes;
  std::ranges::stable_sort(sizes, std::greater(), &BlockSizes::bytes);
  for (const BlockSizes& each : analysis::firstFew(sizes, kMostSizes)) {
    row(each.bytes, countedWithCommas(each.count, "block") + " of up to " + sizeText(each.upTo));
  }
}

}  // namespace jdump::report
