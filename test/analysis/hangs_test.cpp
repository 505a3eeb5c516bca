// Each kind of hang on real JVMs, and its near miss.
#include <gmock/gmock.h>

#include "test/support/live_vm.h"

namespace jdump::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

Recipe recipeOf(const std::string& name, const Strings& scenarios, int release = 17) {
  return Recipe{"jdk" + std::to_string(release) + "_" + name, requiredJdk(release), scenarios}
      .lean();
}

std::vector<Recipe> hangs() {
  const std::vector<std::tuple<std::string, int, std::string>> kinds{
      {"hidden", 8, "HiddenDeadlocks"},
      {"pools", 8, "StarvedPools"},
      {"native_locks", 8, "NativeLocks"},
      {"near_misses", 8, "NearMisses"},
      {"virtual_deadlocks", 21, "VirtualDeadlocks"},
      {"virtual_near_misses", 21, "NearMisses$Virtual"},
      {"pinned", 21, "PinnedCarriers"},
      {"pinned_free_lock", 21, "PinnedCarriers$FreeLock"},
      {"pinned_near_miss", 21, "PinnedCarriers$NearMiss"}};
  std::vector<Recipe> all;
  for (const auto& [name, oldest, scenario] : kinds) {
    std::ranges::move(onEveryJdk(Recipe{name, {}, {scenario}}.lean(), oldest),
                      std::back_inserter(all));
  }
  return all;
}

class Hangs : public testing::TestWithParam<Recipe> {};

TEST_P(Hangs, AreFoundWithTheirThreadsAndNothingElseIs) {
  const Core core(GetParam());
  const Json report = jsonReport(core.path());
  expectThreadsEqualLive(report, core.live());
  EXPECT_EQ(findingsOf(report), findingsOfHang(GetParam().scenarios.front()));
  if (GetParam().jdk.release != 17) core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(, Hangs, testing::ValuesIn(hangs()), kByName);
INSTANTIATE_TEST_SUITE_P(
    Aarch64, Hangs,
    testing::ValuesIn(onAarch64(Recipe{"native_locks", {}, {"NativeLocks"}}.lean(), {17, 25})),
    kByName);

Strings waitsOf(const Json& report, std::string_view name) {
  Strings waits;
  for (const Json& wait : report["threads"].itemWith("name", name)["waits_for"].items()) {
    waits.push_back(wait["kind"].text() + " " +
                    report["threads"].itemWith("id", wait["to"].text())["name"].text());
  }
  return waits;
}

TEST(NearMisses, AreWaitsAllTheSame) {
  const Core core(recipeOf("near_misses", {"NearMisses"}));
  const Json report = jsonReport(core.path());
  const std::map<std::string, Strings> expected{{"needs-slow", {"class_initialization init-slow"}},
                                                {"getter", {"future runner"}},
                                                {"joiner", {"join runner"}},
                                                {"former-reader", {"read_lock slow-reader"}},
                                                {"queued-reader", {"queued_behind former-reader"}},
                                                {"waits-on-thread", {}}};
  for (const auto& [name, waits] : expected) {
    EXPECT_EQ(waitsOf(report, name), waits) << name;
  }
  EXPECT_THAT(analyze({core.path()}).out,
              AllOf(HasSubstr("    held for reading by \"slow-reader\"\n"),
                    HasSubstr("    being initialised by \"init-slow\" in LockSupport.park, ")));
}

TEST(HiddenDeadlocks, HaveReasonsThatAPersonCanRead) {
  const Core core(recipeOf("hidden", {"HiddenDeadlocks"}));
  EXPECT_EQ(
      jsonReport(core.path())["findings"].items().at(0)["edges"].items().at(0)["reason"].text(),
      "waits for \"init-plugin\" to finish initialising scenarios.HiddenDeadlocks$Plugin");
  EXPECT_THAT(analyze({"deadlocks", core.path()}).out,
              AllOf(ContainsRegex(R"("init-config" +is initialising HiddenDeadlocks\$Config +at )"),
                    ContainsRegex(R"("join-0" +joins "join-1" +at HiddenDeadlocks)"),
                    ContainsRegex(R"("upgrader" +read-holds ReentrantReadWriteLock)"),
                    HasSubstr("queues behind \"writer\" for"),
                    HasSubstr("waits for \"future-1\" to finish running FutureTask")));
  expectJstackEqualsLive(core, 17, Addresses::Same);
}

TEST(NativeLocks, NameTheirFunctionsAndTheSignalHandler) {
  for (const std::string dumper : {"kernel", "gcore"}) {
    if (dumper == "kernel" && !kernelWritesCores()) continue;
    const Core core(recipeOf("native_locks_" + dumper, {"NativeLocks"}).with({"--dumper", dumper}));
    EXPECT_THAT(analyze({"deadlocks", core.path()}).out,
                AllOf(HasSubstr("\nBlocked inside a signal handler: \"profiled\"\n"),
                      ContainsRegex("wants pthread mutex 0x[0-9a-f]+ +in codec::takeSample"),
                      HasSubstr("\n    <signal handler called>\n")));
    const Json report = jsonReport(core.path());
    EXPECT_EQ(report["threads"].itemWith("in_signal_handler", "true")["name"].text(), "profiled");
    EXPECT_EQ(waitsOf(report, "behind-slow-holder"), Strings{"native_mutex slow-holder"});
    EXPECT_EQ(waitsOf(report, "slow-holder"), Strings());
    core.discardUnlessFailed();
  }
}

TEST(Starvation, NamesThePoolAndTripsOnlyItsOwnKind) {
  const Core core(recipeOf("pools", {"StarvedPools"}));
  const Outcome outcome = analyze({core.path(), "--fail-on", "starvation"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(
      outcome.out,
      AllOf(testing::StartsWith("STARVATION  4 threads"),
            ContainsRegex("Every worker of ThreadPoolExecutor 0x[0-9a-f]+, 3 in all, waits")));
  EXPECT_EQ(analyze({core.path(), "--fail-on", "deadlock"}).status, 0);
}

}  // namespace
}  // namespace jdump::test
