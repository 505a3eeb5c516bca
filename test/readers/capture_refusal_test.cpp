#include <gmock/gmock.h>
#include <sys/ptrace.h>

#include <thread>

#include "readers/live/refusal.h"
#include "test/support/running_jvm.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;

void expectCaptureRefused(const Strings& launcher, const std::string& pid, const std::string& cause,
                          const std::string& cure) {
  const Outcome outcome = run(launcher + Strings{buildFolder() / "jdump-analyze", "--pid", pid});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(linesOf(outcome.err),
              testing::ElementsAre(testing::AllOf(HasSubstr(cause), HasSubstr(cure))));
}

TEST(CaptureRefusal, SaysThatThePidIsNotOfAJvm) {
  expectCaptureRefused({}, "2147483647", "no such process", "container");
  expectCaptureRefused({}, std::to_string(getpid()), "no JVM", "jdump-analyze ps");
  EXPECT_THAT(analyze({std::to_string(getpid())}).err, HasSubstr("--pid"));
  EXPECT_EQ(analyze({"capture", "java", "-o", "core"}).status, 2);
  EXPECT_EQ(analyze({"capture", "1"}).status, 2);
}

TEST(CaptureRefusal, NamesADebuggerAThreadsIdAndAMissingCapability) {
  RunningJvm jvm({"", requiredJdk(17), {"Deadlock"}});
  const std::string thread = jvm.record()["threads"].itemWith("name", "auditor")["os_tid"].text();
  expectCaptureRefused({}, thread, "the id of a thread", jvm.pid());
  // The tracing ends with the thread that began it.
  std::thread([&] {
    ASSERT_EQ(ptrace(PTRACE_SEIZE, std::stoi(thread), nullptr, nullptr), 0);
    expectCaptureRefused({}, jvm.pid(), "pid " + std::to_string(getpid()) + ", is attached",
                         "detach");
  }).join();
  if (geteuid() == 0)
    expectCaptureRefused({"setpriv", "--bounding-set=-sys_ptrace"}, jvm.pid(),
                         "lacks CAP_SYS_PTRACE", "--cap-add");
  EXPECT_FALSE(jvm.record()["deadlocked"].items().empty());
}

// The tests may change no kernel setting, so these causes are given as values.
TEST(CaptureRefusal, NamesEachOtherCauseWithItsCure) {
  const auto explained = [](const readers::live::TracingRights& rights) {
    const Problem problem = explainRefusal(rights);
    return problem.message + "; " + problem.hint;
  };
  using testing::ContainsRegex;
  EXPECT_THAT(explained({.ownUser = 1000, .itsUser = 33}),
              ContainsRegex("another user, 33.*sudo, or as that user"));
  EXPECT_THAT(explained({.ownUser = 33, .itsUser = 33, .isSameGroup = false}),
              ContainsRegex("another group.*sudo"));
  EXPECT_THAT(explained({.ownUser = 33, .itsUser = 33, .scope = 1}),
              ContainsRegex("ptrace_scope is 1.*sudo"));
  EXPECT_THAT(explained({.isCapable = true, .scope = 3}),
              ContainsRegex("ptrace_scope is 3.*kill -QUIT"));
  EXPECT_THAT(explained({.isCapable = true}), ContainsRegex("seccomp.*on the host"));
}

}  // namespace
}  // namespace jdump::test
