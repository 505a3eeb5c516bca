// What watch finds in real JVMs, and what it leaves alone.
#include <gmock/gmock.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "test/support/core_file.h"
#include "test/support/refused_calls.h"
#include "test/support/running_jvm.h"
#include "test/watch/watched.h"

namespace jdump::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

auto namesTest(const std::string& test) {
  return ContainsRegex("\nTest +scenarios.Watched." + test + "\n");
}

class WatchedEnd : public WithOpenJ9 {
 protected:
  static bool isOpenJ9() { return !GetParam().name.starts_with("jdk"); }
  // OpenJ9 waits for seconds for a core that it may not write.
  static Strings quick() {
    return isOpenJ9() ? Strings{"-Xdump:system:none", "-Xdump:heap:none"} : Strings();
  }

  Watching watching{GetParam().jdk};
};

TEST_P(WatchedEnd, ByAFaultLeavesEvidenceThatTriageReads) {
  const std::string summary = watching.folder / "step summary";
  const Outcome outcome = run(
      watching.inFolder(Strings{"env", "GITHUB_STEP_SUMMARY=" + summary} +
                        Watching::watch({"--fail-on", "crash"}, watching.java("faults", quick()))));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("a write through a null pointer"),
                                 HasSubstr("faults.cpp:"), namesTest("faults")));
  EXPECT_EQ(outcome.status, 1);
  const std::string signature = "SIGSEGV: codec::decodeBlock < scenarios.Faults.decode";
  EXPECT_THAT(readFile(summary), HasSubstr(signature));
  EXPECT_THAT(readFile(watching.evidence() / "junit.xml"), HasSubstr("<failure"));
  std::filesystem::rename(watching.evidence(), watching.folder / "moved");
  const Json groups = jsonTriage({watching.folder / "moved"})["groups"];
  ASSERT_EQ(groups.items().size(), 1U);
  EXPECT_EQ(groups.items()[0]["signature"].text(), signature);
  EXPECT_EQ(groups.items()[0]["incidents"].items().size(), 1U);
}

TEST_P(WatchedEnd, ByAnAbortIsCapturedThoughItLeavesNoLog) {
  const Outcome outcome =
      watching({}, Strings{"sh", "-c", R"("$@"; exit 7)", "-"} + watching.java("aborts", quick()));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("CRASH  abort() in \"main\""),
                                 HasSubstr("codec::checkHeader"), namesTest("aborts")));
  EXPECT_EQ(outcome.status, 7);
}

TEST_P(WatchedEnd, AfterAFullHeapNamesTheHolder) {
  EXPECT_THAT(watching({}, watching.java("hoards", quick())).err,
              ContainsRegex("Watched.KEPT holds [0-9]+% of the heap"));
  const Outcome exited =
      watching({}, watching.java("hoards", quick() + Strings{"-XX:+ExitOnOutOfMemoryError"}));
  EXPECT_THAT(exited.err, AllOf(HasSubstr("Watched.KEPT holds"), namesTest("hoards")));
}

TEST_P(WatchedEnd, AfterACaughtErrorCountsOnlyIfTheCommandFails) {
  const Strings java = watching.java("gorges", quick() + Strings{"-Dstatus=0"});
  EXPECT_THAT(watching({}, Strings{"sh", "-c", R"("$@"; exit 1)", "-"} + java).err,
              AllOf(HasSubstr("MEMORY  the JVM is exiting after an OutOfMemoryError"),
                    HasSubstr("thrown at Watched.fill"), namesTest("gorges")));
  std::filesystem::remove_all(watching.evidence());
  const Outcome passed =
      watching({"--fail-on", "memory,crash"}, watching.java("provokesError", quick()));
  EXPECT_EQ(passed.status, 0);
  EXPECT_FALSE(exists(watching.evidence())) << passed.err;
}

TEST_P(WatchedEnd, AtATimeoutIsNotCalledAHangIfTheTestSleeps) {
  const Outcome outcome =
      watching({"--timeout", "3", "--fail-on", "stuck"}, watching.java("sleeps"));
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("shows no hang, and may only be slow"), namesTest("sleeps")));
  EXPECT_EQ(outcome.status, 124);
}

TEST_P(WatchedEnd, AtATimeoutNamesWhatIsStuck) {
  const Outcome outcome =
      watching({"--timeout", "4", "--fail-on", "stuck"}, watching.java("awaitsReply"));
  EXPECT_THAT(outcome.err,
              AllOf(ContainsRegex("STUCK [^\n]*reading from 127.0.0.1"), namesTest("awaitsReply")));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(analyze({"triage", watching.evidence(), "--fail-on", "stuck"}).status, 1);
}

INSTANTIATE_TEST_SUITE_P(, WatchedEnd, testing::ValuesIn(onBothVms({"watched"})), kByName);

class WatchedHang : public WatchedEnd {};

TEST_P(WatchedHang, InADaemonThatHasDetachedEndsTheCommand) {
  const Strings detaching{"sh", "-c", R"((setsid "$@" & echo $! >pid); exec sleep 100)", "-"};
  const Outcome outcome =
      watching({"--fail-on", "deadlock"}, detaching + watching.java("deadlocks"));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("DEADLOCK  2 threads"), namesTest("deadlocks")));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_NE(kill(std::stoi(readFile(watching.folder / "pid")), 0), 0);
}

INSTANTIATE_TEST_SUITE_P(, WatchedHang, testing::ValuesIn(onBothVms({"watched"}, {17})), kByName);

TEST(Watch, CallsATestThatWaitsForEverAbandoned) {
  const Watching watching;
  const Outcome outcome =
      watching({"--fail-on", "abandoned", "--timeout", "100"}, watching.java("awaitsNobody"));
  EXPECT_THAT(outcome.err, AllOf(HasSubstr("ABANDONED"), namesTest("awaitsNobody"),
                                 Not(HasSubstr("timeout of"))));
  EXPECT_EQ(outcome.status, 1);
}

TEST(Watch, NamesTheHolderThoughTheThreadThatExitsWasLetGo) {
  const Watching watching;
  const Outcome outcome = watching(
      {}, watching.java("takesSignalsAndHoards", {"-Xint", "-XX:+ExitOnOutOfMemoryError"}));
  EXPECT_THAT(outcome.err, HasSubstr("MEMORY  Watched.KEPT holds"));
  EXPECT_EQ(outcome.status, 3);
}

TEST(Watch, AddsNothingToAJvmThatOnlyFails) {
  const Watching watching;
  for (const char* option : {"-Xnonsense", "-version", "-Xmx1k", "-Xshare:off"}) {
    const Strings java = watching.java("noSuchTest", {option});
    const Outcome alone = run(java);
    const Outcome watched = watching({"--fail-on", "incomplete,crash"}, java);
    EXPECT_EQ(std::tie(watched.status, watched.out, watched.err),
              std::tie(alone.status, alone.out, alone.err));
  }
}

TEST(Watch, LeavesASlowTestAlone) {
  const Watching watching;
  const Outcome outcome = watching({"--fail-on", "stuck,deadlock,incomplete", "--dir", "asked"},
                                   watching.java("sleeps", {"-Dseconds=28"}));
  EXPECT_EQ(outcome.out + outcome.err, "ready\npassed\n");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(readFile(watching.folder / "asked/summary.md"),
            "jdump watched 1 JVM, and saw no crash and no hang.\n");
}

TEST(Watch, FollowsAJvmThatADaemonStartsWithTheCommandsEnvironment) {
  const Watching watching;
  const ScratchFolder streams;
  outputOf({"mkfifo", watching.folder / "request", watching.folder / "reply"});
  const pid_t daemon = start(
      watching.inFolder(Strings{"sh", "-c", R"sh(env "$(cat request)" "$@"; echo >reply)sh", "-"} +
                        watching.java("aborts")),
      streams);
  const Outcome outcome = watching({}, {"sh", "-c", "env | grep JDUMP_WATCH >request; cat reply"});
  waitpid(daemon, nullptr, 0);
  // Under Yama, only an ancestor may trace.
  EXPECT_THAT(outcome.err, testing::AnyOf(namesTest("aborts"), HasSubstr("ptrace_scope")));
}

TEST(Watch, OfARunningJvmReportsItsHangAndLeavesItRunning) {
  const RunningJvm jvm({"hung", requiredJdk(17), {"Deadlock"}});
  const ScratchFolder folder;
  const Outcome outcome = analyze({"watch", "--pid", jvm.pid(), "--timeout", "0.5", "--dir",
                                   folder.path(), "--fail-on", "deadlock"});
  EXPECT_THAT(outcome.err, HasSubstr("DEADLOCK"));
  EXPECT_EQ(outcome.status, 1);
  EXPECT_EQ(jvm.status("State") + jvm.status("TracerPid"), "S0");
}

TEST(Watch, AccountsForMemoryNearTheLimit) {
  const Watching watching;
  const Outcome outcome =
      watching({}, watching.java("grows", {"-Dmebibytes=200", "-Dseconds=5", "-XX:MaxRAM=250m",
                                           "-XX:MaxDirectMemorySize=1g"}));
  EXPECT_THAT(
      outcome.err,
      ContainsRegex("MEMORY  the process has [^\n]*direct buffers have [^\n]*Watched.KEPT"));
  EXPECT_EQ(outcome.status, 0);
}

/// As a container's entry point, with made-up files of its group.
class WatchInContainer : public testing::Test {
 protected:
  void SetUp() override {
    if (run({"unshare", "-Urmpf", "--mount-proc", "true"}).status != 0)
      GTEST_SKIP() << "no namespace can be made here";
  }

  Outcome runAfter(const std::string& setup, const Strings& command) const {
    return run(watching.inFolder(
        Strings{"unshare", "-Urmpf", "--mount-proc", "sh", "-ec", setup + R"(; exec "$@")", "-"} +
        command));
  }

  Watching watching;
};

TEST_F(WatchInContainer, AsPid1CapturesACrashAndReapsOrphans) {
  const Strings script{"sh", "-c",
                       R"((true &); "$@"; sleep 0.2; ps -eo stat= | grep Z; kill -ABRT $$)", "-"};
  // A JVM in another namespace may have the same pid, and so the same file of counters.
  const Strings java = watching.java("aborts", {"-XX:+PerfDisableSharedMem"});
  const Outcome outcome = runAfter("true", Watching::watch({}, script + java));
  EXPECT_THAT(outcome.err, namesTest("aborts"));
  EXPECT_EQ(outcome.out, "");
  EXPECT_EQ(outcome.status, 128 + SIGABRT);
}

TEST_F(WatchInContainer, ShowsTheLastAccountOfAJvmThatIsKilled) {
  const std::string group =
      "mount -t tmpfs none /sys/fs/cgroup; echo 335544320 >/sys/fs/cgroup/memory.max";
  const Strings killing{
      "sh", "-c", R"(mkfifo out; "$@" >out & read ready <out; sleep 4; kill -KILL $!; wait $!)",
      "-"};
  const Strings java =
      watching.java("grows", {"-Dmebibytes=200", "-XX:MaxDirectMemorySize=1g",
                              "-XX:-UseContainerSupport", "-XX:+PerfDisableSharedMem"});
  const Outcome outcome = runAfter(group, Watching::watch({}, killing + java));
  EXPECT_THAT(outcome.err,
              AllOf(HasSubstr("was killed. This is its memory"),
                    HasSubstr("of its container's 320 MiB"), HasSubstr("Watched.KEPT")));
  EXPECT_EQ(outcome.status, 128 + SIGKILL);
}

TEST_F(WatchInContainer, WithAFullDiskLosesOnlyTheEvidence) {
  const Outcome outcome = runAfter(
      "mkdir full; mount -t tmpfs -o size=4k none full; echo >full/last",
      Strings{"env", "TMPDIR=full"} + Watching::watch({"--dir", "full"}, watching.java("aborts")));
  EXPECT_THAT(outcome.err,
              AllOf(namesTest("aborts"), HasSubstr("No space left on device; evidence is lost")));
  EXPECT_EQ(outcome.status, 128 + SIGABRT);
}

TEST(Watch, ThatMayNotTraceSaysSoOnceAndReadsTheLogs) {
  const Watching watching;
  const Strings twice{"sh", "-c", R"("$@"; "$@"; sleep 0.5)", "-"};
  Outcome outcome;
  withCallRefused(SYS_ptrace, EPERM,
                  [&] { outcome = watching({}, twice + watching.java("faults")); });
  EXPECT_THAT(linesOf(outcome.err), testing::Contains(HasSubstr("may not be traced")).Times(1));
  EXPECT_THAT(linesOf(outcome.err),
              testing::Contains(HasSubstr("Test       scenarios.Watched.faults")).Times(2));
  EXPECT_THAT(readFile(watching.evidence() / "summary.md"), HasSubstr("may not be traced"));
  // The logs have the errors that the JDK caught as it linked its lambdas a moment before.
  EXPECT_THAT(outcome.err, Not(HasSubstr("native code went on after")));
}

TEST(Watch, KeepsThreeDumpsOfOneBug) {
  const Watching watching;
  watching({}, Strings{"sh", "-c", R"(for i in 1 2 3 4 5; do "$@"; done)", "-"} +
                   watching.java("aborts"));
  EXPECT_EQ(linesOf(outputOf({"find", watching.evidence(), "-name", "*.core"})).size(), 3U);
  EXPECT_THAT(analyze({"triage", watching.evidence()}).out,
              testing::StartsWith("5 incidents in 1 group"));
}

}  // namespace
}  // namespace jdump::test
