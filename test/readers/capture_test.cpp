// Captures of live JVMs.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <csignal>
#include <random>
#include <thread>

#include "test/support/both_vms.h"
#include "test/support/live_vm.h"
#include "test/support/running_jvm.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;

class Capture : public WithOpenJ9 {};

TEST_P(Capture, EqualsTheLiveVm) {
  RunningJvm jvm(GetParam());
  const Json live = jvm.record();
  const auto slim = jvm.capture("slim");
  const Json report = jsonReport(slim);
  expectThreadsEqualLive(report, live);
  EXPECT_EQ(findingsOf(report), restingFindings());
  EXPECT_EQ(report["image"]["pid"].text(), jvm.pid());
  EXPECT_TRUE(report["crash"].isNull());
  EXPECT_FALSE(report["threads"].itemWith("name", "main")["cpu_ms"].isNull());
  EXPECT_LT(file_size(slim), 12U << 20);
  expectThreadsEqualLive(validJson({"--pid", jvm.pid()}, "report.schema.json"), live);

  const auto whole = jvm.capture("whole", {"--whole"});
  expectThreadsEqualLive(jsonReport(whole), live);
  EXPECT_THAT(analyze({"histogram", whole}).out, HasSubstr("scenarios.Deadlock$Ledger"));
}

// OpenJ9's JVMTI gives a redefined method the lines of its new version.
std::vector<Recipe> restingOnBothVms() {
  std::vector<Recipe> recipes = onBothVms({"capture", {}, restingScenarios()});
  for (Recipe& recipe : recipes) {
    if (!recipe.name.starts_with("jdk")) std::erase(recipe.scenarios, "Redefined");
  }
  return recipes;
}

INSTANTIATE_TEST_SUITE_P(, Capture, testing::ValuesIn(restingOnBothVms()), kByName);

class CaptureFromHost : public WithOpenJ9 {};

// The container has the JDK and /tmp to itself: neither is at that path on the host.
TEST_P(CaptureFromHost, EqualsTheLiveVmInAContainer) {
  Strings unshare{"unshare", "--pid", "--mount", "--mount-proc", "--fork", "--kill-child"};
  if (geteuid() != 0) unshare = unshare + Strings{"--user", "--map-root-user"};
  if (run(unshare + Strings{"true"}).status != 0) GTEST_SKIP() << "unshare is not permitted here";
  const ScratchFolder inside(buildFolder());
  Recipe recipe = GetParam();
  const std::filesystem::path home = std::exchange(recipe.jdk.home, inside.path());
  RunningJvm jvm(
      recipe,
      unshare +
          Strings{"sh", "-c",
                  R"(mount -t tmpfs none /tmp && mount --bind "$0" "$1" && shift && exec "$@")",
                  home, inside.path()});
  const Json live = jvm.record();
  const Json report = jsonReport(jvm.capture("slim"), {"--mixed"});
  expectThreadsEqualLive(jsonReport(jvm.file("slim")), live);
  EXPECT_EQ(findingsOf(report), findingsOfHang("NativeLocks"));
  EXPECT_EQ(report["image"]["pid"].integer(), 1);
  EXPECT_EQ(report.texts({"complete", "problems"}), "true []");
}

INSTANTIATE_TEST_SUITE_P(, CaptureFromHost,
                         testing::ValuesIn(onBothVms({"capture_from_host", {}, {"NativeLocks"}},
                                                     {8, 17, 25})),
                         kByName);

Recipe liveOnJdk17(const Strings& scenarios, const Strings& options = {}) {
  return {"", requiredJdk(17), scenarios, options};
}

TEST(CaptureOf, AVmThatCannotReachASafepointNamesTheThreadInItsWay) {
  RunningJvm jvm(liveOnJdk17({"Stall"}, {"-XX:+UseSerialGC", "-XX:GuaranteedSafepointInterval=0"}));
  jvm.tell("Stall.begin");
  await("the stall", [&] {
    return validJson({"--pid", jvm.pid()}, "report.schema.json")["runtime"]["safepoint"]["state"]
               .text() == "reaching";
  });
  const Json report = jsonReport(jvm.capture("slim"));
  const Json spinner = report["threads"].itemWith("name", "spinner");
  EXPECT_THAT(textsOf(report["runtime"]["safepoint"]["not_stopped"]),
              testing::Contains(spinner["id"].text()));
  EXPECT_EQ(spinner["frames"].items().at(0)["method"].text(), "spin");
  EXPECT_EQ(spinner["stack_end"].text(), "complete");
  EXPECT_THAT(
      analyze({"info", jvm.file("slim")}).out,
      testing::AllOf(testing::ContainsRegex("\"collection-requester\" in [^\n]*: stopped by"),
                     testing::ContainsRegex("\"spinner\" at [^\n]*: running\n")));
}

TEST(CaptureOf, AStoppedProcessLeavesItStopped) {
  RunningJvm jvm(liveOnJdk17({"Deadlock"}));
  kill(jvm.id(), SIGSTOP);
  await("the stop", [&] { return jvm.status("State") == "T"; });
  EXPECT_THAT(analyze({"--pid", jvm.pid()}).out, testing::StartsWith("DEADLOCK"));
  await("the stop to go on", [&] { return jvm.status("State") == "T"; });
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  EXPECT_EQ(jvm.status("State") + jvm.status("TracerPid"), "T0");
  kill(jvm.id(), SIGCONT);
  EXPECT_FALSE(jvm.record()["deadlocked"].items().empty());
}

TEST(CaptureOf, TheWholeProcessIsSparseAndOpensInGdb) {
  const RunningJvm jvm(liveOnJdk17({"Deadlock"}, {"-Xms2g", "-Xmx8g"}));
  const auto whole = jvm.capture("whole", {"--whole"});
  struct stat file {};
  ASSERT_EQ(stat(whole.c_str(), &file), 0);
  EXPECT_LT(file.st_blocks * 512, 200 << 20);
  EXPECT_EQ(file.st_mode & 077, 0U);
  EXPECT_THAT(outputOf({"gdb", "--batch", "--nx", "-iex", "set debuginfod enabled off", "-ex",
                        "thread apply all bt 12", requiredJdk(17).home / "bin/java", whole}),
              testing::AllOf(HasSubstr("ObjectMonitor::enter"), HasSubstr("JLI_Launch")));
}

TEST(CaptureOf, ASeriesNumbersItsFilesAndKeepsLocalsOnlyOnRequest) {
  const RunningJvm jvm(liveOnJdk17({"Deadlock"}, {"-Dpassword=swordfish"}));
  jvm.capture("hang.core", {"--count", "2", "--interval", "50ms"});
  EXPECT_THAT(readFile(jvm.file("hang-1.core")), testing::Not(HasSubstr("swordfish")));
  EXPECT_THAT(analyze({"compare", jvm.file("hang-1.core"), jvm.file("hang-2.core")}).out,
              testing::StartsWith("DEADLOCK"));
  EXPECT_THAT(analyze({jvm.file("hang-1.core"), "--locals"}).err, HasSubstr("--locals"));
  EXPECT_THAT(analyze({jvm.capture("locals", {"--locals"}), "--locals"}).out, HasSubstr("this = "));
  EXPECT_THAT(analyze({"capture", jvm.pid(), "-o", jvm.file("locals")}).err,
              HasSubstr("-o names a dump"));
}

/// Its recipe's name ends in the number of captures.
class CapturesOfABusyJvm : public WithOpenJ9 {};

TEST_P(CapturesOfABusyJvm, DoItNoHarmEvenIfTheyAreKilled) {
  RunningJvm jvm(GetParam());
  const std::string warningsAtStart = jvm.standardError();
  const int count = std::stoi(GetParam().name.substr(GetParam().name.rfind('_') + 1));
  const Strings command{buildFolder() / "jdump-analyze", "capture", jvm.pid(), "-o", "/dev/null"};
  std::mt19937 random(19);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  int killedWhileTracing = 0;
  for (int i = 0; i < count; ++i) {
    if (i % 10 != 9) {
      outputOf(command);
      continue;
    }
    // Most of a capture's time lies outside the pause, so every other kill waits for that.
    const ScratchFolder streams;
    const pid_t capture = start(command, streams);
    const bool awaitsPause = i % 20 == 9;
    const auto hasEnded = [&] { return !readFile(streams / "err").empty(); };
    while (awaitsPause && jvm.status("TracerPid") == "0" && !hasEnded()) {
    }
    std::this_thread::sleep_for(std::chrono::microseconds(random() % (awaitsPause ? 500 : 60'000)));
    killedWhileTracing += jvm.status("TracerPid") != "0" ? 1 : 0;
    kill(capture, SIGKILL);
    waitpid(capture, nullptr, 0);
    jvm.tell("SelfCheck.verify");
  }
  fmt::print("{} of {} kills were in a pause\n", killedWhileTracing, count / 10);
  jvm.tell("SelfCheck.verify");
  EXPECT_EQ(jvm.standardError(), warningsAtStart);
  EXPECT_EQ(jvm.status("TracerPid"), "0");
}

std::vector<Recipe> selfChecking() {
  const Strings inC1{"-XX:TieredStopAtLevel=1"};
  std::vector<Recipe> recipes = onEveryOpenJ9({{"captures_50", {}, {"SelfCheck"}}});
  for (const std::string name : {"jdk17_captures_20", "jdk17_captures_1000"}) {
    recipes.push_back({name, findJdk(17).value_or(Jdk()), {"SelfCheck"}, inC1});
  }
  return recipes;
}

INSTANTIATE_TEST_SUITE_P(, CapturesOfABusyJvm, testing::ValuesIn(selfChecking()), kByName);

}  // namespace
}  // namespace jdump::test
