#include "analysis/blind_spots.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/memory/heap_use.h"

namespace jdump::analysis {
namespace {

BlindSpot withoutCause(const std::string& summary) {
  return {summary, {ProblemKind::Unavailable, summary, ""}};
}

BlindSpot ofGap(const Gap& gap, const Dump& dump) {
  // Nothing failed to be read from a text: its problem says what the text lacks.
  if (!dump.format().hasMemory) return {gap.problem.message, gap.problem};
  const std::string summary = gap.what + " could not be read";
  // A reader that has given the problem to the dump has worded it in full.
  return std::ranges::count(dump.problems(), gap.problem) != 0
             ? BlindSpot{summary, gap.problem}
             : BlindSpot::causedBy(gap.problem, summary);
}

void addUnknownWaits(std::span<const JavaThread> threads, std::vector<BlindSpot>& spots) {
  const auto isUnknown = [](JavaThread thread) { return !thread.blocker(); };
  const auto first = std::ranges::find_if(threads, isUnknown);
  if (first == threads.end()) return;
  const auto count = std::count_if(first, threads.end(), isUnknown);
  spots.push_back(BlindSpot::causedBy(
      first->blocker().problem(),
      fmt::format("it is not known what {} for",
                  count == 1 ? "1 thread waits" : fmt::format("{} threads wait", count))));
}

void addBrokenStacks(std::span<const JavaThread> broken, std::vector<BlindSpot>& spots) {
  if (broken.empty()) return;
  const std::string summary =
      broken.size() == 1 ? "1 stack breaks off" : fmt::format("{} stacks break off", broken.size());
  const JavaStack first = broken.front().stack();
  spots.push_back(first.problems.empty() ? withoutCause(summary)
                                         : BlindSpot::causedBy(first.problems.back(), summary));
}

}  // namespace

BlindSpot BlindSpot::causedBy(Problem cause, const std::string& summary) {
  cause.message = summary + ": " + cause.message;
  return {summary, std::move(cause)};
}

std::optional<Problem> findNewerChecks(const Dump& dump) {
  for (const Gap& gap : dump.gaps()) {
    if (gap.couldHideFinding && gap.isNewerThanDump)
      return Problem{ProblemKind::Unavailable,
                     "an earlier release made this slim core, which lacks the data to look for "
                     "some kinds of hang",
                     gap.problem.hint};
  }
  return std::nullopt;
}

std::vector<BlindSpot> findBlindSpots(const Dump& dump, const Activity& activity,
                                      const Health& health, const MemoryCheck& memory) {
  const auto runtime = dump.runtime();
  if (!runtime) return {{"no JVM could be read", runtime.problem()}};
  if (!dump.format().hasAllStacks)
    return {withoutCause(fmt::format("the {} shows no locks, and the stack of only one thread",
                                     dump.format().name))};

  std::vector<BlindSpot> spots;
  if (const auto image = dump.image(); image && image->isTruncated())
    spots.push_back(withoutCause("part of the dump is missing"));
  for (const Gap& gap : dump.gaps()) {
    if (gap.couldHideFinding && !gap.isNewerThanDump) spots.push_back(ofGap(gap, dump));
  }
  if (runtime->threads().empty()) spots.push_back(withoutCause("no Java thread was found"));
  addUnknownWaits(runtime->threads(), spots);
  addBrokenStacks(activity.withBrokenStack, spots);
  // Many VMs keep no counts, which hides nothing while the heap has room, or can make it.
  if (!health.collections && !memory.canFreeHeap(health) &&
      (isNearlyFull(health.heap) || isNearlyFull(health.oldGeneration)))
    spots.push_back(
        BlindSpot::causedBy(health.collections.problem(),
                            "the heap is nearly full, and its collections are not known"));
  return spots;
}

}  // namespace jdump::analysis
