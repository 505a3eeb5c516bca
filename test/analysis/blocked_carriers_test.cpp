// Carriers that wait outside the code of a pinned virtual thread.
#include <gmock/gmock.h>

#include "test/support/both_vms.h"
#include "test/support/running_jvm.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;

class BlockedCarriers : public WithOpenJ9 {
 protected:
  void SetUp() override {
    WithOpenJ9::SetUp();
    if (GetParam().jdk.release != 21) GTEST_SKIP() << "the scenario hooks a field of Java 21";
  }

  static Recipe running(const std::string& scenario) {
    return {"", GetParam().jdk, {scenario}, {"-Djdk.virtualThreadScheduler.parallelism=2"}};
  }
};

TEST_P(BlockedCarriers, ShowTheFramesThatRunUnderTheCarriersIdentity) {
  const RunningJvm jvm(running("BlockedCarriers"));
  const auto core = jvm.capture("slim");
  const Json report = jsonReport(core);
  EXPECT_THAT(findingsOf(report), testing::ElementsAre("starvation: sleeper-0 sleeper-1 [holder]"));
  EXPECT_TRUE(report["complete"].isTrue());
  EXPECT_THAT(analyze({core}).out, testing::AllOf(HasSubstr("2 mounted, 2 pinned"),
                                                  HasSubstr("at scenarios.BlockedCarriers.hook("),
                                                  HasSubstr("at java.lang.Thread.sleep(")));
}

TEST_P(BlockedCarriers, AreNotCalledPinnedWithoutAVirtualThread) {
  const RunningJvm jvm(running("BlockedCarriers$OneBare"));
  const auto core = jvm.capture("slim");
  EXPECT_THAT(findingsOf(jsonReport(core)),
              testing::ElementsAre("starvation: bare sleeper-0 [holder]"));
  EXPECT_THAT(analyze({core}).out, HasSubstr("Every carrier, 2 in all, is blocked until"));
}

INSTANTIATE_TEST_SUITE_P(, BlockedCarriers,
                         testing::ValuesIn(onBothVms({"blocked_carriers"}, {21})), kByName);

}  // namespace
}  // namespace jdump::test
