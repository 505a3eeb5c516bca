// Threads that were stopped outside a safepoint. bench/running-stacks has the many snapshots.
#include <gmock/gmock.h>

#include "test/support/crashes.h"
#include "test/support/live_vm.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;

std::vector<Recipe> toldTo(const std::string& scenario, const std::string& command) {
  // The VM's own periodic and delayed safepoints could stall in place of the one that is wanted.
  const Strings options{"-XX:+UseSerialGC", "-XX:+IgnoreUnrecognizedVMOptions",
                        "-XX:GuaranteedSafepointInterval=0", "-XX:-UseBiasedLocking"};
  return onEveryJdk(Recipe{command, {}, {scenario}, options}.lean().with(
      {"--no-record", "--then", command, "--delay", "700"}));
}

class StalledVm : public testing::TestWithParam<Recipe> {};

TEST_P(StalledVm, NamesTheThreadThatHasNotStopped) {
  const Core core(GetParam());
  const Json report = jsonReport(core.path());
  const Json spinner = report["threads"].itemWith("name", "spinner");
  const Json safepoint = report["runtime"]["safepoint"];
  EXPECT_EQ(safepoint["state"].text(), "reaching");
  // If the safepoint overtakes the requester, that waits in the VM for its turn to check in.
  Strings notStopped = textsOf(safepoint["not_stopped"]);
  std::erase(notStopped, report["threads"].itemWith("name", "collection-requester")["id"].text());
  EXPECT_EQ(notStopped, Strings{spinner["id"].text()});
  EXPECT_THAT(safepoint["operation"].text(), testing::AnyOf("GenCollectFull", "SerialGCCollect"));
  EXPECT_EQ(spinner["frames"].items().at(0).texts({"method", "trust", "tier"}),
            "spin approximate optimizing");
  EXPECT_EQ(spinner["frames"].items().back().texts({"class", "method", "trust"}),
            "java.lang.Thread run exact");
  EXPECT_EQ(spinner["stack_end"].text(), "complete");
  const Json frames =
      jsonReport(core.path(), {"--locals"})["threads"].itemWith("name", "spinner")["frames"];
  EXPECT_TRUE(frames.items().front()["locals"].isNull());
  EXPECT_EQ(frames.items().back()["locals"].items().at(0).texts({"name", "address"}),
            "this " + spinner["object"].text());
  EXPECT_THAT(linesOf(analyze({core.path()}).out).at(2),
              testing::AllOf(HasSubstr("trying to reach a safepoint"), HasSubstr("\"spinner\"")));
}

INSTANTIATE_TEST_SUITE_P(, StalledVm, testing::ValuesIn(toldTo("Stall", "stall")), kByName);

class LeafCall : public testing::TestWithParam<Recipe> {};

// C1's stub sets the frame anchor for this call, but the call has no debug information.
TEST_P(LeafCall, ThatReleasesAMonitorHasItsFrames) {
  const Core core(GetParam());
  const Json report = jsonReport(core.path());
  const Json unlocker = report["threads"].itemWith("name", "unlocker");
  EXPECT_EQ(report.texts({"complete", "problems"}), "true []");
  // gdb's breakpoint counts as a crash, so the thread has its native frames too.
  EXPECT_THAT(outlineOf(unlocker),
              testing::IsSupersetOf({"scenarios.Unlocking.enterAndLeave", "java.lang.Thread.run"}));
  core.discardUnlessFailed();
}

std::vector<Recipe> stoppedInMonitorExit() {
  std::vector<Recipe> recipes =
      onEveryJdk(Recipe{"unlocking", {}, {"Unlocking"}, {"-XX:TieredStopAtLevel=1"}}.lean().with(
          {"--no-record", "--stop-in", "Runtime1::monitorexit"}));
  std::erase_if(recipes, [](const Recipe& recipe) { return !recipe.jdk.suitsGcore(); });
  return recipes;
}

INSTANTIATE_TEST_SUITE_P(, LeafCall, testing::ValuesIn(stoppedInMonitorExit()), kByName);

class CrashedVm : public testing::TestWithParam<Recipe> {};

TEST_P(CrashedVm, ShowsTheFaultAndTheJavaFramesUnderTheHandler) {
  if (!kernelWritesCores()) GTEST_SKIP() << "only the kernel can dump a crash";
  const Core core(GetParam());
  const Json report = jsonReport(core.path());
  const Json crasher = report["threads"].itemWith("name", "crasher");
  EXPECT_EQ(report["crash"].texts({"cause", "signal", "fault_address", "thread"}),
            "fault SIGSEGV 0x18 " + crasher["id"].text());
  EXPECT_EQ(report["crash"]["frame"].texts({"trust", "tier"}), "approximate optimizing");
  EXPECT_THAT(outlineOf(crasher),
              testing::IsSupersetOf({"<signal>", "scenarios.Crash.poke", "java.lang.Thread.run"}));
  EXPECT_EQ(crasher["stack_end"].text(), "complete");

  const Outcome outcome = analyze({core.path(), "--fail-on", "crash"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(linesOf(outcome.out).at(0),
            "CRASH  SIGSEGV (SEGV_MAPERR) at address 0x18 in \"crasher\": a write through a null "
            "pointer");
}

INSTANTIATE_TEST_SUITE_P(, CrashedVm, testing::ValuesIn(toldTo("Crash", "crash")), kByName);

}  // namespace
}  // namespace jdump::test
