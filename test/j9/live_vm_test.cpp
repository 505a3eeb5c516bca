// Real cores of OpenJ9, against what the live VM said and against their javacores.
#include <gmock/gmock.h>

#include "test/j9/live.h"

namespace jdump::test {
namespace {

std::vector<Recipe> openJ9Settings() {
  const Strings scenarios{"States", "Deadlock", "MixedDeadlocks", "HeldLocks", "Frames"};
  const std::string shared = "-Xshareclasses:name=scenarios,cacheDir=.";
  const std::map<std::string, Strings> options{
      {"xint", {"-Xint"}},
      {"jit", {}},
      {"xint_shared", {"-Xint", shared, "-Xscmx16m"}},
      {"jit_shared", {shared, "-Xscmx16m"}},
      {"aot",
       {shared, "-Xscmx16m",
        "-Xaot:forceAOT,count=10,disableAsyncCompilation,limit={java/util/concurrent/locks/*}",
        "-Xjit:disableAsyncCompilation,limit={scenarios/*|java/util/concurrent/locks/"
        "*},dontInline={scenarios/Gate.run*}"}},
      {"many_code_caches",
       {"-Xcodecache128k",
        "-Xjit:count=0,disableAsyncCompilation,optLevel=cold,"
        "limit={scenarios/*|java/util/*},dontInline={scenarios/Gate.run*}"}},
      {"full_references", {"-Xnocompressedrefs"}},
      {"optthruput", {"-Xgcpolicy:optthruput"}},
      {"balanced", {"-Xgcpolicy:balanced"}},
      {"reserved_locks", {"-XX:+GlobalLockReservation", "-XlockReservation"}},
      {"no_lock_words", {"-Xint", "-Xlockword:none"}}};
  std::vector<Recipe> recipes{{"gcore", {}, scenarios, {}, {"--dumper", "gcore"}}};
  for (const auto& [name, given] : options) {
    recipes.push_back({name, {}, scenarios, given});
  }
  return onEveryOpenJ9(recipes);
}

class LiveOpenJ9 : public WithOpenJ9 {};

TEST_P(LiveOpenJ9, IsWhatTheCoreAndTheJavacoreShow) {
  const Core core(GetParam());
  const Json report = jsonReport(core.path());
  expectThreadsEqualLive(report, core.live());
  EXPECT_EQ(findingsOf(report), restingFindings());
  EXPECT_EQ(report.texts({"crash", "problems"}), "null []");
  EXPECT_EQ(report["trigger"].isNull() ? "none" : report["trigger"]["event"].text(),
            setting() == "gcore" ? "none" : "user");
  for (const std::string name : {"grown-stack", "native-wrapper"}) {
    const Json frame =
        report["threads"].itemWith("name", name)["frames"].itemWith("method", "callBackLocked");
    EXPECT_THAT(frame["locks"].text(), testing::HasSubstr(R"("class":"scenarios.Natives")"))
        << name;
  }
  const bool namesPolicy = setting() == "optthruput" || setting() == "balanced";
  EXPECT_EQ(report["runtime"].texts({"vm", "collector"}),
            "openj9 " + (namesPolicy ? setting() : "gencon"));
  if (setting() == "aot") {
    EXPECT_THAT(readFile(core.javacore()), testing::ContainsRegex("Number AOT Methods *= [1-9]"));
  }
  const bool isInterpreted = std::ranges::count(GetParam().jvmOptions, "-Xint") != 0;
  EXPECT_EQ(report["threads"].text().find(R"("kind":"inlined")") == std::string::npos,
            isInterpreted);
  if (readFile(core.javacore()).find(", state:??") != std::string::npos)
    GTEST_SKIP() << "the core is right, but the VM failed to write its javacore's states";
  expectJavacoreAgrees(core, report);
  EXPECT_EQ(findingsOf(jsonReport(core.javacore())), restingFindings());
}

INSTANTIATE_TEST_SUITE_P(, LiveOpenJ9, testing::ValuesIn(openJ9Settings()), kByName);

class RedefinedOnOpenJ9 : public WithOpenJ9 {};

// JVMTI gives a frame the lines of the new class, though it still runs the old one's method.
TEST_P(RedefinedOnOpenJ9, HasTheLinesOfTheCodeThatRuns) {
  const Core core(GetParam());
  const Json report = jsonReport(core.path());
  expectJavacoreAgrees(core, report);
  EXPECT_EQ(report["threads"]
                .itemWith("name", "in-unchanged-method")["frames"]
                .itemWith("method", "stays")["line"]
                .text(),
            sourceLine("scenarios/Redefined.java", "stays()", "parkForever"));
}

INSTANTIATE_TEST_SUITE_P(, RedefinedOnOpenJ9,
                         testing::ValuesIn(onEveryOpenJ9({{"redefined", {}, {"Redefined"}}})),
                         kByName);

class HangsOnOpenJ9 : public WithOpenJ9 {};

TEST_P(HangsOnOpenJ9, AreThoseOfHotSpot) {
  const Core core(GetParam());
  const Json report = jsonReport(core.path());
  expectThreadsEqualLive(report, core.live());
  EXPECT_EQ(findingsOf(report), findingsOfHang(GetParam().scenarios.front()));
  EXPECT_EQ(report["problems"].text(), "[]");
}

std::vector<Recipe> hangsOnOpenJ9() {
  auto all = onEveryOpenJ9({{"hidden", {}, {"HiddenDeadlocks"}},
                            {"pools", {}, {"StarvedPools"}},
                            {"near_misses", {}, {"NearMisses"}},
                            {"native_locks", {}, {"NativeLocks"}, {}, {"--dumper", "gcore"}}});
  for (const Recipe& recipe :
       onEveryOpenJ9({{"virtual_deadlocks", {}, {"VirtualDeadlocks"}},
                      {"virtual_deadlocks_xint", {}, {"VirtualDeadlocks"}, {"-Xint"}},
                      {"virtual_near_misses", {}, {"NearMisses$Virtual"}},
                      {"pinned", {}, {"PinnedCarriers"}}},
                     21)) {
    if (!recipe.jdk.home.empty()) all.push_back(recipe);
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(, HangsOnOpenJ9, testing::ValuesIn(hangsOnOpenJ9()), kByName);

class VirtualOnOpenJ9 : public WithOpenJ9 {};

TEST_P(VirtualOnOpenJ9, EqualTheLiveVm) {
  const Core core(GetParam());
  const Json report = jsonReport(core.path());
  expectThreadsEqualLive(report, core.live());
  EXPECT_EQ(report.texts({"findings", "problems"}), "[] []");
  EXPECT_EQ(
      report["threads"].itemWith("name", "monitor-blocked")["blocking_object"]["owner"].text(),
      report["threads"].itemWith("name", "monitor-holder")["id"].text());
  expectJavacoreAgrees(core, report);
}

INSTANTIATE_TEST_SUITE_P(
    , VirtualOnOpenJ9,
    testing::ValuesIn(
        onEveryOpenJ9({{"virtual", {}, {"VirtualThreads"}, {}},
                       {"virtual_xint", {}, {"VirtualThreads"}, {"-Xint"}, {"--then", "collect"}}},
                      21)),
    kByName);

}  // namespace
}  // namespace jdump::test
