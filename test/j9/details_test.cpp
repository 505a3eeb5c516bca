// What the live VM's record does not cover, on real cores of OpenJ9.
#include <gmock/gmock.h>

#include "test/j9/live.h"
#include "test/support/core_file.h"
#include "test/support/slim.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;

class DetailsOnOpenJ9 : public WithOpenJ9 {};

TEST_P(DetailsOnOpenJ9, LocalsAreWhatTheScenarioPassed) {
  const Json threads = jsonReport(Core(GetParam()).path(), {"--locals"})["threads"];
  const Json locals =
      threads.itemWith("name", "locals-0")["frames"].itemWith("method", "take")["locals"];
  Strings values;
  for (const Json& local : locals.items()) {
    values.push_back(local.texts({"slot", local["value"].isNull() ? "class" : "value"}));
  }
  EXPECT_THAT(values, testing::IsSupersetOf({"0 scenarios.Locals", "1 true", "2 -7", "3 é",
                                             "4 -300", "5 -123456", "6 9000000001", "8 1.5",
                                             "9 -2.25e-09", "11 swordfish \x1b[2J 🧵", "13 [I"}));
  // The VM keeps the names of locals only in a shared classes cache, or under -Xfuture.
  if (setting() == "details_moved") {
    EXPECT_EQ(locals.itemWith("name", "doubled")["value"].text(), "18000000002");
  }
}

TEST_P(DetailsOnOpenJ9, LocksThatNobodyWaitsForAreFound) {
  const Json threads = jsonReport(Core(GetParam()).path(), {"--locks"})["threads"];
  EXPECT_EQ(threads.itemWith("name", "holds-three")["synchronizers"].items().size(), 3U);
  EXPECT_EQ(threads.itemWith("name", "locals-0")["synchronizers"].text(), "[]");
}

TEST_P(DetailsOnOpenJ9, WithoutTheBlobItIsTakenFromTheJdkOrAskedFor) {
  const Core core(GetParam());
  const ScratchFolder folder;
  const auto copy = copyOf(core.path(), folder / "core");
  overwriteMemory(copy, addressOfBytes(copy, std::string("J9VMRAS\0\x55\xaa\x55\xaa", 12)) + 24,
                  std::string(8, '\0'));
  const Json without = jsonReport(copy, {"--sysroot", folder.path()});
  EXPECT_EQ(without["runtime"].text(), "null");
  EXPECT_THAT(without["problems"].text(),
              testing::AllOf(HasSubstr("lacks the DDR blob"), HasSubstr("--jdk")));
  EXPECT_EQ(jsonReport(copy, {"--sysroot", folder.path(), "--jdk", GetParam().jdk.home})["threads"]
                .text(),
            jsonReport(core.path())["threads"].text());
}

TEST_P(DetailsOnOpenJ9, ASlimCoreGivesTheSameReport) {
  const ScratchFolder folder;
  expectSlimGivesSameReports(Core(GetParam()).path(), folder / "slim", {"--locals", "--locks"});
}

INSTANTIATE_TEST_SUITE_P(
    , DetailsOnOpenJ9,
    testing::ValuesIn(onEveryOpenJ9({{"details", {}, {"Locals", "HeldLocks"}, {"-Xint"}},
                                     {"details_moved",
                                      {},
                                      {"Locals", "HeldLocks"},
                                      {"-Xint", "-Xnocompressedrefs", "-Xgcpolicy:balanced",
                                       "-Xshareclasses:name=scenarios,cacheDir=.", "-Xscmx16m",
                                       "-Xfuture"},
                                      {"--then", "collect"}}})),
    kByName);

class CompiledLocalsOnOpenJ9 : public WithOpenJ9 {};

TEST_P(CompiledLocalsOnOpenJ9, AreNotRecordedRatherThanUnreadable) {
  const Core core(GetParam());
  const std::string threads = jsonReport(core.path(), {"--locals"})["threads"].text();
  EXPECT_THAT(threads, testing::AllOf(HasSubstr(R"("status":"not_recorded")"),
                                      testing::Not(HasSubstr(R"("status":"unreadable")"))));
  core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(, CompiledLocalsOnOpenJ9,
                         testing::ValuesIn(onEveryOpenJ9({{"compiled_locals", {}, {"Locals"}}})),
                         kByName);

class SpinningOnOpenJ9 : public WithOpenJ9 {};

TEST_P(SpinningOnOpenJ9, IsFoundByItsRegistersOrSaidToLackThem) {
  const Core core(GetParam());
  const Json threads = jsonReport(core.path(), {"--thread", "spinning-*"})["threads"];
  EXPECT_EQ(threads.items().size(), 4U);
  for (const Json& thread : threads.items()) {
    if (setting() == "spinning_unstopped") {
      EXPECT_EQ(thread.texts({"stack_end", "frames"}), "no_registers []");
      continue;
    }
    EXPECT_EQ(thread["stack_end"].text(), "complete");
    EXPECT_EQ(thread["frames"].itemWith("method", "spin").texts({"tier", "trust"}),
              "optimizing approximate");
    EXPECT_THAT(framesOf(thread).back(), testing::StartsWith("java.lang.Thread run "));
  }
  core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(
    , SpinningOnOpenJ9,
    testing::ValuesIn(onEveryOpenJ9({{"spinning_gcore",
                                      {},
                                      {"Spinning"},
                                      {},
                                      {"--no-record", "--delay", "1000", "--dumper", "gcore"}},
                                     {"spinning_unstopped",
                                      {},
                                      {"Spinning"},
                                      {"-Xdump:none", "-Xdump:system:events=user,file=core.j9"},
                                      {"--no-record", "--delay", "1000"}}})),
    kByName);

class RunningOnOpenJ9 : public WithOpenJ9 {};

TEST_P(RunningOnOpenJ9, AStackReachesItsBottomOrSaysThatItsTopIsUnknown) {
  const Core core(GetParam());
  std::size_t complete = 0;
  std::size_t unknown = 0;
  for (const Json& thread : jsonReport(core.path())["threads"].items()) {
    if (!thread["name"].text().starts_with("busy-") || thread["virtual"].isTrue()) continue;
    if (thread["stack_end"].text() == "complete") {
      EXPECT_THAT(framesOf(thread).back(), testing::StartsWith("java.lang.Thread run "));
      ++complete;
    } else {
      EXPECT_THAT(thread["problems"].text(), HasSubstr("the top of the stack is unknown"));
      EXPECT_EQ(thread["frames"].text(), "[]");
      ++unknown;
    }
  }
  EXPECT_EQ(complete + unknown, 12U);
  if (setting() == "busy_gcore") {
    EXPECT_LE(unknown, 2U);
  }
  // The VM says so when it could not stop the threads.
  if (setting() == "busy_exclusive" &&
      readFile(core.path().parent_path() / "jvm.log").find("JVMDUMP028W") == std::string::npos) {
    EXPECT_EQ(unknown, 0U);
  }
  core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(
    , RunningOnOpenJ9,
    testing::ValuesIn(onEveryOpenJ9({{"busy_exclusive",
                                      {},
                                      {"Busy"},
                                      {"-DplatformOnly=true"},
                                      {"--no-record", "--delay", "1500"}},
                                     {"busy_gcore",
                                      {},
                                      {"Busy"},
                                      {"-DplatformOnly=true"},
                                      {"--no-record", "--delay", "1500", "--dumper", "gcore"}}})),
    kByName);

}  // namespace
}  // namespace jdump::test
