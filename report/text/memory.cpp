#include "report/text/memory.h"

#include <fmt/format.h>

#include "analysis/report_selection.h"
#include "report/heap.h"
#include "report/text/process_memory.h"
#include "report/wording/escaping.h"
#include "report/wording/paths.h"
#include "report/wording/phrases.h"
#include "report/wording/text_style.h"
#include "util/unreachable.h"

namespace jdump::report {
namespace {

/// "1,204 classes of 602 × URLClassLoader".
std::string loadersText(const LoaderGroup& group) {
  return fmt::format(
      "{} of {}{}", countedWithCommas(group.classes, "class"),
      group.loaders != 1 ? withCommas(group.loaders) + " × " : "",
      group.className.empty() ? "the bootstrap loader" : classText(group.className, Names::Full));
}

std::string_view nounFor(Waste::Kind kind) {
  switch (kind) {
    case Waste::Kind::DuplicateStrings: return "duplicate string";
    case Waste::Kind::DuplicateArrays: return "duplicate array";
    case Waste::Kind::EmptyCollections: return "empty collection";
    case Waste::Kind::OversizedCollections: return "oversized collection";
  }
  util::unreachable();
}

void writeWaste(std::span<const Waste> all, std::ostream& out) {
  constexpr std::size_t kMostRows = 8;
  std::uint64_t sum = 0;
  for (const Waste& each : all) {
    sum += each.bytes;
  }
  out << fmt::format("\nWaste, {} in all\n", sizeText(sum));
  for (const Waste& each : analysis::firstFew(all, kMostRows)) {
    out << fmt::format("{:>14}  {} below {}\n", sizeText(each.bytes),
                       countedWithCommas(each.count, nounFor(each.kind)),
                       each.holder.empty() ? "no field of the program" : printable(each.holder));
  }
}

void writeHolders(const HolderList& list, std::ostream& out) {
  out << '\n' << list.title << '\n';
  for (const Holder& holder : *list.holders) {
    out << fmt::format("{:>14} {:>4}  {}\n", amountText(holder, list.countsClasses),
                       percentText(holder.amount, list.whole), describe(holder));
    for (const std::string& line : detailsOf(holder)) {
      out << fmt::format("{:21}{}\n", "", line);
    }
    out << fmt::format("{:21}{} {:#x}{}\n", "", holder.count == 1 ? "at" : "the largest at",
                       holder.address, holder.madeOf.empty() ? "" : "; " + madeOfText(holder));
  }
}

}  // namespace

std::string reachableText(const ReachableHeap& heap) {
  std::string text = sizeText(heap.liveBytes) + " cannot be freed";
  const auto add = [&](std::uint64_t bytes, std::string_view words) {
    if (bytes > heap.liveBytes / 100) text += fmt::format("; {} {}", sizeText(bytes), words);
  };
  add(heap.finalizationBytes, "of that waits for finalize()");
  add(heap.softBytes, "more is held by soft references");
  add(heap.weakBytes, "more is held only weakly");
  return text + fmt::format("; {} in all", countedWithCommas(heap.objects, "object"));
}

std::string madeOfText(const Holder& holder) {
  constexpr std::size_t kMostClasses = 3;
  std::vector<std::string> parts;
  for (const ClassShare& share : analysis::firstFew(holder.madeOf, kMostClasses)) {
    if (share.bytes < holder.retainedBytes / 100) break;
    parts.push_back(fmt::format("{} {} ({})", percentText(share.bytes, holder.retainedBytes),
                                classText(share.className, Names::Short),
                                withCommas(share.instances)));
  }
  return fmt::format("{}{}", holder.isSampled ? "about " : "", fmt::join(parts, ", "));
}

std::vector<HolderList> holderListsOf(const MemoryUse& use) {
  const ReachableHeap heap = use.reachable.value_or(ReachableHeap());
  const std::uint64_t native = use.allocator ? use.allocator->usedBytes : 0;
  std::vector<HolderList> lists{
      {"Holders of the heap", &use.holders, heap.liveBytes, false},
      {"Holders of memory from malloc", &use.nativeHolders, native, false},
      {"Holders of direct buffers", &use.directHolders, heap.directBytes, false},
      {"Holders of mapped buffers", &use.mappedHolders, heap.mappedBytes, false},
      {"Holders of classes that could be unloaded", &use.classHolders, heap.classes, true}};
  std::erase_if(lists, [](const HolderList& list) { return list.holders->empty(); });
  return lists;
}

void writeMemoryText(const MemoryUse& use, std::ostream& out) {
  constexpr std::size_t kMostRows = 10;
  writeProcessAccount(use, out);
  if (use.reachable && !use.holders.empty())
    out << fmt::format("The largest holder is {}, with {} of the live heap\n",
                       printable(use.holders.front().name),
                       percentText(use.holders.front().amount, use.reachable->liveBytes));
  out << (use.reachable ? reachableText(*use.reachable) : "It is not known who holds the heap")
      << '\n';
  out << warningLines(use.problems);
  for (const HolderList& list : holderListsOf(use)) {
    writeHolders(list, out);
  }
  if (use.waste) writeWaste(*use.waste, out);
  if (!use.process) {
    out << "\nThe process\n";
    writeAreas(use, out);
  }
  writeAllocator(use, out);
  if (!use.loaders.empty()) out << "\nClass loaders\n";
  for (const LoaderGroup& group : analysis::firstFew(use.loaders, kMostRows)) {
    out << "  " << loadersText(group) << '\n';
  }
  if (!use.tracked.empty()) out << "\nAs the VM tracked it\n";
  for (const TrackedMemory& tracked : analysis::firstFew(use.tracked, kMostRows)) {
    out << fmt::format("{:>14}  {}\n", sizeText(tracked.bytes), printable(tracked.category));
  }
}

void writeInstancesText(const Instances& instances, std::ostream& out) {
  out << fmt::format(
      "{} can be reached, with a shallow size of {} in all{}\n",
      countedWithCommas(instances.count, "object"), sizeText(instances.shallowBytes),
      instances.count > instances.largest.size()
          ? fmt::format("; these are the {} that retain the most", instances.largest.size())
          : "");
  out << warningLines(instances.problems);
  if (!instances.largest.empty())
    out << fmt::format("\n{:>12} {:>12}  Object\n", "Retained", "Shallow");
  for (const RetainedObject& each : instances.largest) {
    out << fmt::format("{:>12} {:>12}  {}\n{:27}{}\n", each.retainedBytes, each.shallowBytes,
                       describe(each.object, Names::Full), "", describe(each.path));
  }
}

}  // namespace jdump::report
