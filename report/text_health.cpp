#include "report/text_health.h"

#include <fmt/format.h>

#include <algorithm>

#include "analysis/selection.h"
#include "report/escaping.h"
#include "report/phrases.h"
#include "report/reasons.h"

namespace jdump::report {
namespace {

using Parts = std::vector<std::string>;

void writeJoined(std::string_view label, const Parts& parts, std::string_view separator,
                 std::ostream& out) {
  if (!parts.empty()) writeRow(label, fmt::to_string(fmt::join(parts, separator)), out);
}

std::string useText(const HeapUse& use) {
  return fmt::format("{} of {}{}", sizeText(use.usedBytes), sizeText(use.maxBytes),
                     use.isCurrent ? "" : " when last counted");
}

void writeCollections(const std::vector<CollectionCount>& collections, bool whole,
                      std::ostream& out) {
  CollectionCount total;
  Parts parts;
  for (const CollectionCount& each : collections) {
    total.count += each.count;
    total.time += each.time;
    if (each.isFull && each.count != 0) parts.push_back(fmt::format("{} full", each.count));
    if (each.currentStart) parts.emplace_back("another is under way");
  }
  if (whole) {
    std::string_view label = "GC";
    for (const CollectionCount& each : collections) {
      writeRow(
          std::exchange(label, ""),
          fmt::format("{}: {} in {}", printable(each.name), each.count, durationText(each.time)),
          out);
    }
    return;
  }
  parts.insert(parts.begin(), total.count == 0 ? "no collection yet"
                                               : counted(total.count, "collection") + " in " +
                                                     durationText(total.time));
  writeJoined("GC", parts, ", ", out);
}

void writeCpu(const analysis::Diagnosis& diagnosis, std::ostream& out) {
  constexpr std::size_t kMostThreads = 3;
  const auto image = diagnosis.dump.image();
  if (!image || !image->cpuTime()) return;
  // A twentieth of the whole is worth a look.
  std::vector<JavaThread> threads;
  std::ranges::copy_if(diagnosis.allThreads, std::back_inserter(threads), [&](JavaThread thread) {
    return thread.cpuTime() && 20 * *thread.cpuTime() > *image->cpuTime();
  });
  std::stable_sort(threads.begin(), threads.end(),
                   [](JavaThread a, JavaThread b) { return a.cpuTime() > b.cpuTime(); });
  Parts parts{durationText(*image->cpuTime()) + " in all"};
  for (const JavaThread thread : analysis::leading(threads, kMostThreads)) {
    parts.push_back(quoted(thread) + " " + durationText(*thread.cpuTime()));
  }
  writeJoined("CPU", parts, ", ", out);
}

}  // namespace

void writeRow(std::string_view label, std::string_view text, std::ostream& out) {
  out << fmt::format("{:<11}{}\n", label, text);
}

std::string describe(const analysis::ThreadsAtPlace& group) {
  constexpr std::size_t kMostShares = 3;
  Parts parts;
  for (const auto& [doing, threads] : analysis::leading(group.shares, kMostShares)) {
    parts.push_back(group.shares.size() == 1 ? reasonFor(doing)
                                             : fmt::format("{} {}", threads, reasonFor(doing)));
  }
  if (group.shares.size() > kMostShares) parts.emplace_back("and others");
  return fmt::format("{} {}: {}",
                     group.threads.size() == 1 ? quoted(group.threads.front())
                                               : counted(group.threads.size(), "thread"),
                     group.place ? placed("at", group.place) : "at no known place",
                     fmt::join(parts, "; "));
}

void writeActivity(const analysis::Activity& activity, std::ostream& out) {
  std::string_view label = "Busy";
  std::size_t others = 0;
  for (std::size_t i = 0; i < activity.busy.size(); ++i) {
    if (i < analysis::kMostPlaces) {
      writeRow(std::exchange(label, ""), describe(activity.busy[i]), out);
    } else {
      others += activity.busy[i].threads.size();
    }
  }
  if (activity.busy.empty()) writeRow(label, "none", out);
  if (others != 0) {
    writeRow("",
             fmt::format("and {} at {}", counted(others, "more thread"),
                         counted(activity.busy.size() - analysis::kMostPlaces, "other place")),
             out);
  }
  Parts aside;
  if (!activity.idle.empty()) aside.push_back(fmt::format("{} idle", activity.idle.size()));
  if (!activity.system.empty())
    aside.push_back(fmt::format("{} of the VM's own", activity.system.size()));
  writeJoined("Set aside", aside, ", ", out);
}

void writeHealth(const analysis::Diagnosis& diagnosis, bool whole, std::ostream& out) {
  const Health& health = diagnosis.health;
  Parts times;
  if (health.startTime) times.push_back(dateText(*health.startTime));
  if (health.uptime) times.push_back("up for " + durationText(*health.uptime));
  writeJoined("Started", times, ", ", out);
  writeCpu(diagnosis, out);
  if (health.heap) {
    writeRow("Heap",
             useText(*health.heap) + (whole && health.oldGeneration
                                          ? "; the old generation " + useText(*health.oldGeneration)
                                          : ""),
             out);
  }
  if (health.collections) {
    writeCollections(*health.collections, whole, out);
  } else if (whole) {
    writeRow("GC", "unknown: " + describe(health.collections.problem()), out);
  }
}

}  // namespace jdump::report
