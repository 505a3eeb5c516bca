#include <gmock/gmock.h>

#include "test/support/live_vm.h"

namespace jdump::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

constexpr int kFirstRelease = 21;

std::vector<Recipe> virtualSettings() {
  std::vector<Recipe> all;
  const auto add = [&](const std::string& name, const Strings& options, const Strings& toolOptions,
                       int only = 0) {
    const Recipe recipe{"virtual" + name, {}, {"VirtualThreads"}, options, toolOptions};
    for (const Recipe& each : onEveryJdk(recipe.lean(), kFirstRelease)) {
      if (only == 0 || each.jdk.release == only) all.push_back(each);
    }
  };
  const Strings collect{"--then", "collect"};
  add("", {}, {});
  add("_xint", {"-Xint"}, {});
  add("_g1", {"-XX:+UseG1GC"}, collect);
  add("_serial", {"-XX:+UseSerialGC"}, collect);
  add("_parallel", {"-XX:+UseParallelGC", "-XX:-UseCompressedOops"}, collect);
  add("_shenandoah", {"-XX:+UseShenandoahGC"}, collect);
  add("_zgc", {"-XX:+UseZGC"}, {});
  add("_zgc_collected", {"-XX:+UseZGC", "-XX:ZFragmentationLimit=0"}, collect);
  add("_generational_zgc", {"-XX:+UseZGC", "-XX:+ZGenerational", "-XX:ZFragmentationLimit=0"},
      collect, 21);
  add("_compact_headers", {"-XX:+UseCompactObjectHeaders"}, collect, 25);
  return all;
}

class VirtualThreads : public testing::TestWithParam<Recipe> {};

TEST_P(VirtualThreads, EqualTheLiveVm) {
  const Core core(GetParam());
  const Json report = jsonReport(core.path());
  expectThreadsEqualLive(report, core.live());
  EXPECT_EQ(report.texts({"findings", "problems"}), "[] []");

  const auto thread = [&](std::string_view name) {
    return report["threads"].itemWith("name", name);
  };
  EXPECT_EQ(thread("monitor-blocked")["blocking_object"].texts({"class", "owner"}),
            "scenarios.VirtualThreads$Token " + thread("monitor-holder")["id"].text());
  EXPECT_EQ(thread("lock-waiter")["blocking_object"]["owner"].text(),
            thread("lock-holder")["id"].text());
  EXPECT_EQ(thread("in-wait-0")["blocking_object"]["class"].text(),
            "scenarios.VirtualThreads$Token");

  const std::map<std::string, std::string> pinnings{
      {"parked", "null"},
      {"monitor-holder", GetParam().jdk.release < 24 ? "monitor" : "null"},
      {"under-native", "native_frame"},
      {"initialising", "class_initialization"}};
  for (const auto& [name, reason] : pinnings) {
    const Json pinned = thread(name)["pinned"];
    EXPECT_EQ(pinned.isNull() ? "null" : pinned["reason"].text(), reason) << name;
  }
  if (!GetParam().name.ends_with("_xint")) {
    EXPECT_EQ(thread("compiled-1000")["frames"].itemWith("method", "outer")["tier"].text(),
              "baseline");
    EXPECT_EQ(
        thread("compiled-40000")["frames"].itemWith("method", "inner").texts({"kind", "tier"}),
        "inlined optimizing");
  }
  if (!GetParam().name.ends_with("virtual")) core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(, VirtualThreads, testing::ValuesIn(virtualSettings()), kByName);
INSTANTIATE_TEST_SUITE_P(
    Aarch64, VirtualThreads,
    testing::ValuesIn(onAarch64(Recipe{"virtual", {}, {"VirtualThreads"}}.lean(), {21, 25})),
    kByName);
INSTANTIATE_TEST_SUITE_P(Aarch64Signed, VirtualThreads,
                         testing::ValuesIn(onAarch64(Recipe{"virtual_signed_zgc",
                                                            {},
                                                            {"VirtualThreads"},
                                                            {"-XX:UseBranchProtection=pac-ret",
                                                             "-XX:+UseZGC",
                                                             "-XX:ZFragmentationLimit=0"},
                                                            {"--then", "collect"}}
                                                         .lean(),
                                                     {25})),
                         kByName);

class Carriers : public testing::TestWithParam<Recipe> {};

TEST_P(Carriers, AndTheirThreadsNameEachOther) {
  const Core core(GetParam());
  const Json live = core.live()["threads"].itemWith("name", "under-native");
  EXPECT_THAT(
      analyze({core.path(), "--thread", "under-native", "--thread", live["carrier"].text()}).out,
      AllOf(HasSubstr("\n  mounted on \"" + live["carrier"].text() + "\"\n"),
            HasSubstr("\n  pinned by the native frame of Natives.callBack(Native Method)\n"),
            HasSubstr("\n  carries virtual thread \"under-native\"\n")));
  const std::string carrying = "\n   Carrying virtual thread #" + live["id"].text() + "\n\tat ";
  EXPECT_THAT(core.liveJstack(), HasSubstr(carrying));
  EXPECT_THAT(analyze({core.path(), "--format", "jstack"}).out,
              AllOf(HasSubstr(carrying),
                    HasSubstr("\n\"under-native\" #" + live["id"].text() + " virtual ")));
}

INSTANTIATE_TEST_SUITE_P(
    , Carriers,
    testing::ValuesIn(onEveryJdk(Recipe{"virtual", {}, {"VirtualThreads"}}.lean(), kFirstRelease)),
    kByName);

class UntrackedThreads : public testing::TestWithParam<Recipe> {};

TEST_P(UntrackedThreads, AreSaidToBeMissingWhileTheRestAreFound) {
  const Core core(GetParam());
  const Json report = jsonReport(core.path());
  EXPECT_THAT(report["problems"].text(), AllOf(HasSubstr("tracking of virtual threads was off"),
                                               HasSubstr("jdk.trackAllThreads")));
  for (const std::string_view name : {"in-executor", "under-native"}) {
    expectThreadEqualsLive(report["threads"].itemWith("name", name),
                           core.live()["threads"].itemWith("name", name));
  }
  core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(
    , UntrackedThreads,
    testing::ValuesIn(onEveryJdk(
        Recipe{"untracked", {}, {"VirtualThreads"}, {"-Djdk.trackAllThreads=false"}}.lean(),
        kFirstRelease)),
    kByName);

class ManyVirtualThreads : public testing::TestWithParam<Recipe> {};

TEST_P(ManyVirtualThreads, FitInAFewScreens) {
  const Core core(GetParam());
  const std::string report = analyze({core.path()}).out;
  EXPECT_LT(linesOf(report).size(), 150U);
  EXPECT_THAT(report,
              AllOf(HasSubstr("\nVirtual    100000 of them"), HasSubstr("\n60000 virtual threads"),
                    HasSubstr("\n30000 virtual threads"), HasSubstr("\n10000 virtual threads")));
  core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(
    , ManyVirtualThreads,
    testing::ValuesIn(
        onEveryJdk(Recipe{"many", {}, {"ManyVirtualThreads"}, {"-Xmx400m"}, {"--no-record"}}.lean(),
                   kFirstRelease)),
    kByName);

}  // namespace
}  // namespace jdump::test
