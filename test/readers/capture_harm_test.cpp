// What a capture costs the JVM, and how it fails.
#include <gmock/gmock.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <csignal>
#include <fstream>
#include <thread>

#include "test/support/both_vms.h"
#include "test/support/refused_calls.h"
#include "test/support/running_jvm.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;

class UntouchedMemory : public WithOpenJ9 {};

TEST_P(UntouchedMemory, StaysUntouched) {
  const RunningJvm jvm(GetParam());
  const auto residentKibibytes = [&] { return std::stol(jvm.status("VmRSS")); };
  // Only with these may a process open the files of another's mappings.
  Strings unprivileged{"setpriv", "--bounding-set=-sys_admin,-checkpoint_restore"};
  if (geteuid() != 0) unprivileged.clear();
  for (const Strings& launcher : {unprivileged, Strings()}) {
    const auto before = residentKibibytes();
    const std::string whole = jvm.file("whole" + std::to_string(launcher.size()));
    outputOf(launcher + Strings{buildFolder() / "jdump-analyze", "capture", jvm.pid(), "--whole",
                                "-o", whole});
    EXPECT_LT(residentKibibytes() - before, 8 << 10);
    const Json report = jsonReport(whole, {"--heap", "always"});
    EXPECT_THAT(findingsOf(report),
                testing::Contains("deadlock: auditor transfer [teller-1 teller-2 teller-3]"));
    EXPECT_TRUE(report["complete"].isTrue());
  }
}

std::vector<Recipe> withUntouchedMemory() {
  const Strings scenarios{"Deadlock", "Untouched"};
  std::vector<Recipe> recipes = onBothVms({"untouched", {}, scenarios}, {17});
  for (const Recipe& recipe :
       onEveryJdk({"untouched_zgc", {}, scenarios, {"-XX:+UseZGC", "-Xms1g", "-Xmx1g"}}, 17)) {
    recipes.push_back(recipe);
  }
  return recipes;
}

INSTANTIATE_TEST_SUITE_P(, UntouchedMemory, testing::ValuesIn(withUntouchedMemory()), kByName);

TEST(LargeHeap, IsTracedInACoreAndLeavesALiveReportIncomplete) {
  const RunningJvm jvm({"",
                        requiredJdk(17),
                        {"Untouched$Large", "Subjects"},
                        {"-Dabandoned=true", "-Xmx2g", "-XX:+UseG1GC", "-XX:+AlwaysPreTouch"}});
  const Outcome live = analyze({"--pid", jvm.pid(), "--fail-on", "abandoned,incomplete"});
  EXPECT_EQ(live.status, 1);
  EXPECT_THAT(live.out, testing::StartsWith("INCOMPLETE"));
  EXPECT_THAT(live.err, HasSubstr("jdump-analyze --pid " + jvm.pid() + " --heap always"));
  EXPECT_THAT(analyze({jvm.capture("whole", {"--whole"})}).out, testing::StartsWith("ABANDONED"));
}

/// Runs jdump-analyze where no file can grow past that many KiB.
Outcome analyzeWithRoomFor(int kibibytes, const Strings& arguments) {
  return run(Strings{"prlimit", "--fsize=" + std::to_string(kibibytes * 1024),
                     buildFolder() / "jdump-analyze"} +
             arguments);
}

TEST(CaptureWithoutRoom, NamesTheCause) {
  const RunningJvm jvm({"", requiredJdk(17), {"Subjects"}, {"-Dabandoned=true"}});
  for (const Strings& kind : {Strings(), Strings{"--whole"}}) {
    EXPECT_THAT(analyze(Strings{"capture", jvm.pid(), "-o", "/dev/full"} + kind).err,
                HasSubstr("No space left on device"));
  }
  EXPECT_THAT(analyzeWithRoomFor(64, {"memory", "--pid", jvm.pid()}).err,
              testing::AllOf(HasSubstr("File too large"), HasSubstr("TMPDIR")));
  // A slim core fits, but not the heap that a finding needs.
  const Outcome outcome = analyzeWithRoomFor(8 << 10, {"--pid", jvm.pid()});
  EXPECT_THAT(outcome.out, testing::StartsWith("INCOMPLETE"));
  EXPECT_THAT(outcome.err, HasSubstr("File too large"));
}

// Before Linux 4.7, waitid() fails when it is asked for threads.
TEST(CaptureOnAnOldKernel, HasEveryThreadsRegisters) {
  const RunningJvm jvm({"", requiredJdk(17), {"Deadlock"}});
  withCallRefused(SYS_waitid, EINVAL, [&] { jvm.capture("slim"); });
  const Json transfer =
      jsonReport(jvm.file("slim"), {"--mixed"})["threads"].itemWith("name", "transfer");
  EXPECT_FALSE(transfer["registers"].isNull());
}

class JarWithoutExtension : public WithOpenJ9 {};

TEST_P(JarWithoutExtension, KeepsItsArgumentsOutOfACapture) {
  const ScratchFolder folder;
  std::ofstream(folder / "manifest") << "Main-Class: scenarios.Idle\n";
  for (const std::string name : {"app", "my big app.jar"}) {
    const std::string jar = folder / name;
    std::filesystem::copy(buildFolder() / "corpora/scenarios.jar", jar);
    outputOf({"jar", "ufm", jar, folder / "manifest"});
    const ScratchFolder streams;
    const std::string pid = std::to_string(start(
        {GetParam().jdk.home / "bin/java", "-Xmx32m", "-jar", jar, "x", "hunter2", "plugin.jar"},
        streams));
    await("the JVM", [&] { return !readFile(streams / "out").empty(); });
    analyze({"capture", pid, "-o", streams / "slim"});
    kill(std::stoi(pid), SIGKILL);
    waitpid(std::stoi(pid), nullptr, 0);
    EXPECT_EQ(jsonReport(streams / "slim")["runtime"]["application"].text(), jar);
    EXPECT_EQ(readFile(streams / "slim").find("hunter2"), std::string::npos);
  }
}

INSTANTIATE_TEST_SUITE_P(, JarWithoutExtension, testing::ValuesIn(onBothVms({"bare_jar"}, {17})),
                         kByName);

}  // namespace
}  // namespace jdump::test
