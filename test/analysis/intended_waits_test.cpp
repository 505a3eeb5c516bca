// Waits that a program means to have, each beside the mistake that looks most like it.
#include <gmock/gmock.h>

#include "test/support/both_vms.h"
#include "test/support/running_jvm.h"
#include "test/support/slim.h"

namespace jdump::test {
namespace {

class IntendedWaits : public WithOpenJ9 {};

TEST_P(IntendedWaits, AreNoFindingAndNotStuck) {
  RunningJvm jvm({"", GetParam().jdk, {"KeepAlive"}});
  jvm.tell("KeepAlive.joinMain");
  const auto whole = jvm.capture("whole", {"--whole"});
  EXPECT_EQ(jsonReport(whole).texts({"findings", "complete"}), "[] true")
      << analyze({"deadlocks", whole}).out;
  expectSlimGivesSameReports(whole, jvm.file("slim"));
  const Json comparison =
      validJson({"compare", jvm.capture("first"), jvm.capture("second")}, "compare.schema.json");
  for (const std::string name : {"main", "latch", "permit", "future", "self", "monitor"}) {
    EXPECT_EQ(comparison["threads"].itemWith("name", name)["progress"].text(), "idle") << name;
  }
}

TEST_P(IntendedWaits, HaveTwinsThatAreFound) {
  const RunningJvm jvm({"", GetParam().jdk, {"KeepAlive$Mistakes"}});
  EXPECT_THAT(findingsOf(jsonReport(jvm.capture("slim"))),
              testing::UnorderedElementsAre(
                  "abandoned: awaited handed-on [patient]", "abandoned: holds-lock [wants-lock]",
                  "deadlock: self-holds-lock [behind-self]", "abandoned: next []"));
}

INSTANTIATE_TEST_SUITE_P(, IntendedWaits,
                         testing::ValuesIn(onBothVms({"intended_waits"}, {8, 11, 17, 21, 25, 27})),
                         kByName);

TEST(SharedBlocker, IsANotifyOnlyForTheThreadThatIsInWait) {
  const RunningJvm jvm({"", requiredJdk(17), {"KeepAlive$SharedBlocker"}});
  const Json threads = jsonReport(jvm.capture("slim"))["threads"];
  EXPECT_EQ(threads.itemWith("name", "waiter")["waiting"]["for"].text(),
            "a notify() on StringBuilder");
  EXPECT_EQ(threads.itemWith("name", "parker")["waiting"]["for"].text(), "null");
}

}  // namespace
}  // namespace jdump::test
