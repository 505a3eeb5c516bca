// A thread dump that has lost a hang must not pass for that of a healthy program.
#include <gmock/gmock.h>
#include <re2/re2.h>

#include <set>

#include "jdump/jdump.h"
#include "test/support/core_file.h"
#include "test/support/live_vm.h"
#include "test/support/running_jvm.h"

namespace jdump::test {
namespace {

class ThreadDumpGaps : public testing::Test {
 protected:
  static Recipe listed(int release) { return {"listed", requiredJdk(release), {"Listed"}}; }

  static std::string dumpOf(RunningJvm& jvm, const std::string& layout) {
    if (layout == "bean") {
      jvm.tell("Listed.writeBean");
    } else if (layout == "jstack") {
      jvm.runTool(layout, {"jstack", "PID"});
    } else if (layout == "jhsdb") {
      jvm.runTool(layout, {"jhsdb", "jstack", "--pid", "PID"});
    } else {
      jvm.runTool("said",
                  {"jcmd", "PID", "Thread.dump_to_file", "-format=" + layout, jvm.file(layout)});
    }
    return readFile(jvm.file(layout));
  }

  std::string verdictOn(const std::string& text) const {
    const auto dump = open(writeFile(folder_ / "dump", text));
    if (!dump) return "refused";
    const Analysis analysis(*dump);
    const std::string_view withoutFinding = analysis.isComplete() ? "all clear" : "incomplete";
    const std::string_view verdict =
        analysis.findings().empty() ? withoutFinding : analysis.findings().front().kind;
    return {verdict.begin(), verdict.end()};
  }

  /// Cuts it at the start, in the middle and at the end of each line. In some layouts a cut between
  /// two threads leaves what is a whole dump of fewer threads.
  void expectNoCutIsClear(const std::string& text, bool betweenThreadsToo) const {
    ASSERT_EQ(verdictOn(text), "deadlock") << text;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = std::min(text.find('\n', start), text.size());
      for (const std::size_t size : std::set{start, (start + end) / 2, end}) {
        if (!betweenThreadsToo && text.substr(0, size).ends_with("\n\n")) continue;
        ASSERT_THAT(verdictOn(text.substr(0, size)),
                    testing::AnyOf("deadlock", "incomplete", "refused"))
            << text.substr(0, size);
      }
    }
  }

 private:
  ScratchFolder folder_;
};

TEST_F(ThreadDumpGaps, AreNotSuspectedInAHealthyProgram) {
  RunningJvm jvm(listed(25));
  jvm.tell("Listed.fillPool");
  for (const std::string layout : {"plain", "json", "jstack", "bean"}) {
    const std::string text = dumpOf(jvm, layout);
    EXPECT_EQ(verdictOn(text), "all clear") << text;
  }
}

TEST_F(ThreadDumpGaps, NoCutHidesADeadlock) {
  RunningJvm jvm(listed(25));
  jvm.tell("Listed.deadlockPool");
  for (const std::string layout : {"plain", "json", "jstack", "bean"}) {
    expectNoCutIsClear(dumpOf(jvm, layout), layout != "bean");
  }
}

TEST_F(ThreadDumpGaps, NoCutOfJhsdbHidesADeadlock) {
  RunningJvm jvm(listed(17));
  jvm.tell("Listed.deadlockPool");
  expectNoCutIsClear(dumpOf(jvm, "jhsdb"), false);
}

TEST_F(ThreadDumpGaps, ALayoutWithoutWaitsForClassesDoesNotClearTheirDeadlock) {
  RunningJvm jvm(listed(25));
  jvm.tell("Listed.deadlockClasses");
  for (const std::string layout : {"plain", "json", "bean"}) {
    EXPECT_EQ(verdictOn(dumpOf(jvm, layout)), "incomplete") << layout;
    EXPECT_THAT(jsonReport(jvm.file(layout))["problems"].text(),
                testing::HasSubstr("2 runnable threads may be waiting"));
  }
  EXPECT_EQ(verdictOn(dumpOf(jvm, "jstack")), "deadlock");
}

TEST_F(ThreadDumpGaps, ALockOfTheProgramsOwnMayHideADeadlockToo) {
  RunningJvm jvm(listed(25));
  jvm.tell("Listed.deadlockOwnLocks");
  EXPECT_THAT(verdictOn(dumpOf(jvm, "json")), testing::AnyOf("deadlock", "incomplete"));
  const std::string text = dumpOf(jvm, "jstack");
  EXPECT_EQ(verdictOn(text), "deadlock");
  EXPECT_EQ(verdictOn(text.substr(0, text.find("Found one"))), "incomplete");
}

TEST_F(ThreadDumpGaps, ThreadsThatAreCountedButNotListedAreMissed) {
  RunningJvm jvm(listed(25));
  jvm.tell("Listed.fillPool");
  std::string text = dumpOf(jvm, "jstack");
  ASSERT_TRUE(RE2::Replace(&text, R"re((?s)"pool-1-thread-1" .*?\n\n)re", ""));
  EXPECT_EQ(verdictOn(text), "incomplete");

  dumpOf(jvm, "json");
  EXPECT_EQ(verdictOn(outputOf(
                {"jq", R"jq(del(.. | select(.name? == "pool-1-thread-1")))jq", jvm.file("json")})),
            "incomplete");
}

TEST_F(ThreadDumpGaps, HideNothingOfAThreadThatACollectionHasJustWoken) {
  const ScratchFolder folder;
  const Outcome report = analyze({writeFile(
      folder / "dump", R"(Full thread dump OpenJDK 64-Bit Server VM (25.472-b08 mixed mode):

"Reference Handler" #2 daemon prio=10 tid=0x00007f425007e800 nid=0x12 in Object.wait()
   java.lang.Thread.State: BLOCKED (on object monitor)
	at java.lang.Object.wait(Native Method)
	at java.lang.Object.wait(Object.java:502)
	at java.lang.ref.Reference.tryHandlePending(Reference.java:191)
	at java.lang.ref.Reference$ReferenceHandler.run(Reference.java:153)

JNI global references: 5
)")});
  EXPECT_THAT(report.out, testing::HasSubstr("1 of the VM's own"));
}

}  // namespace
}  // namespace jdump::test
