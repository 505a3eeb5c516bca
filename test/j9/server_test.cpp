// Real software on OpenJ9, with the JIT's default settings. bench/openj9-server has the many cores.
#include <gmock/gmock.h>

#include "test/j9/live.h"
#include "test/support/live_vm.h"
#include "test/support/running_jvm.h"

namespace jdump::test {
namespace {

class WarmServerOnOpenJ9 : public WithOpenJ9 {};

TEST_P(WarmServerOnOpenJ9, HasItsRunningStacksAndAtRestEqualsTheLiveVm) {
  RunningJvm jvm(GetParam());
  int running = 0;
  int whole = 0;
  while (running < 100) {
    for (const Json& thread :
         validJson({"--pid", jvm.pid()}, "report.schema.json")["threads"].items()) {
      if (thread["state_names"].text() != R"(["ALIVE","RUNNABLE"])") continue;
      ++running;
      whole += thread["stack_end"].text() == "complete" ? 1 : 0;
    }
  }
  EXPECT_GE(whole, running * 9 / 10);
  jvm.tell("Shop.jam");
  const Json live = jvm.record();
  const Json report = jsonReport(jvm.capture("slim"));
  expectThreadsEqualLive(report, live);
  EXPECT_THAT(report["threads"].text(), testing::HasSubstr(R"("kind":"inlined")"));
  EXPECT_THAT(textsOf(report["contended_locks"].items().at(0)["waiters"]), testing::SizeIs(16));
}

INSTANTIATE_TEST_SUITE_P(
    , WarmServerOnOpenJ9,
    testing::ValuesIn(onEveryOpenJ9({{"shop", {}, {"Shop"}, {"-Xjit", "-Drequests=5000"}}}, 11)),
    kByName);

}  // namespace
}  // namespace jdump::test
