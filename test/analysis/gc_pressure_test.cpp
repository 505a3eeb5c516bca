#include "analysis/gc_pressure.h"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "test/support/both_vms.h"

namespace jdump::test {
namespace {

using namespace std::chrono_literals;

class Thrashing : public OnBothVms {};

TEST_P(Thrashing, IsGcPressure) {
  const Json finding = jsonReport(core())["findings"].items().at(0);
  EXPECT_EQ(finding.texts({"kind", "signature"}), "gc_pressure gc_pressure: Java heap");
  const Outcome outcome = analyze({core(), "--fail-on", "gc_pressure"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.out, testing::AllOf(testing::HasSubstr("GC PRESSURE  the "),
                                          testing::HasSubstr("jdump-analyze histogram")));
}

Recipe fullHeap(const std::string& name, const Strings& toolOptions) {
  return {name, {}, {"FullHeap"}, {"-Xmx48m", "-XX:-UseGCOverheadLimit"}, toolOptions};
}

INSTANTIATE_TEST_SUITE_P(, Thrashing,
                         testing::ValuesIn(onBothVms(fullHeap("thrashing", {"--then", "thrash",
                                                                            "--delay", "3000"}))),
                         kByName);

class HalfOfThrashing : public OnBothVms {};

TEST_P(HalfOfThrashing, IsNoFinding) {
  const Json report = jsonReport(core());
  EXPECT_EQ(report["findings"].text(), "[]");
  const Json heap = report["health"]["heap"];
  const bool isFull = 100 * heap["used_bytes"].integer() >= 85 * heap["max_bytes"].integer();
  if (heap["current"].isTrue()) {
    EXPECT_EQ(isFull, GetParam().scenarios.front() == "FullHeap");
  }
}

INSTANTIATE_TEST_SUITE_P(
    FullAtRest, HalfOfThrashing,
    testing::ValuesIn(onBothVms(fullHeap("full_at_rest", {"--delay", "1000"}))), kByName);
INSTANTIATE_TEST_SUITE_P(CollectingWithRoom, HalfOfThrashing,
                         testing::ValuesIn(onBothVms({"collecting_with_room",
                                                      {},
                                                      {"Lingering"},
                                                      {},
                                                      {"--then", "keep-collecting", "--delay",
                                                       "700"}})),
                         kByName);

Health afterDays(std::optional<std::chrono::nanoseconds> gap) {
  CollectionCount full{"full", 10, 20s, 72h, std::nullopt, true};
  if (gap) full.currentStart = 72h + *gap;
  return {.heap = HeapUse{95, 100}, .collections = std::vector{full}};
}

TEST(GcPressure, AfterDaysOfHealthIsSeenInTheGapBetweenFullCollections) {
  const auto finding = analysis::findGcPressure(afterDays(500ms), {});
  EXPECT_DOUBLE_EQ(finding.value().gcPressure->share, 0.8);
  EXPECT_TRUE(finding->gcPressure->isRecent);
  EXPECT_FALSE(analysis::findGcPressure(afterDays(1min), {}));
  EXPECT_FALSE(analysis::findGcPressure(afterDays(std::nullopt), {}));
}

TEST(GcPressure, WithoutAClockIsNotClaimedOfAVmAtRest) {
  Health health{.heap = HeapUse{95, 100},
                .collections = std::vector{CollectionCount{"full", 10, 9s, 10s}}};
  EXPECT_FALSE(analysis::findGcPressure(health, {}));
  health.uptime = 11s;
  EXPECT_TRUE(analysis::findGcPressure(health, {}));
  health.uptime = 13s;
  EXPECT_FALSE(analysis::findGcPressure(health, {}));
}

}  // namespace
}  // namespace jdump::test
