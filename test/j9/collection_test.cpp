// Captures of an OpenJ9 whose collector is moving the scenarios' objects.
#include <gmock/gmock.h>

#include <csignal>
#include <fstream>
#include <future>

#include "test/j9/live.h"
#include "test/support/running_jvm.h"

namespace jdump::test {
namespace {

using testing::AnyOf;

/// Stops the process as soon as the first byte of the object's header changes, or else after 2 s.
void stopWhenObjectMoves(pid_t process, std::streamoff object) {
  std::ifstream memory("/proc/" + std::to_string(process) + "/mem");
  const auto firstByte = [&] { return memory.seekg(object).get(); };
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(2);
  const int atFirst = firstByte();
  while (firstByte() == atFirst && std::chrono::steady_clock::now() < deadline) {
  }
  kill(process, SIGSTOP);
}

Json lockWantedByAuditor(const Json& report) {
  return report["threads"].itemWith("name", "auditor")["blocking_object"];
}

class ScavengeOnOpenJ9 : public WithOpenJ9 {};

TEST_P(ScavengeOnOpenJ9, LeavesEverythingKnown) {
  for (int tries = 0; tries < 20; ++tries) {
    RunningJvm jvm(GetParam());
    const Json live = jvm.record();
    const Json before = jsonReport(jvm.capture("before"));
    const auto ledger = std::stoll(lockWantedByAuditor(before)["address"].text(), nullptr, 16);
    auto stopping = std::async(std::launch::async, stopWhenObjectMoves, jvm.id(), ledger);
    jvm.tell("Collector.keepAllocatingSoon");
    stopping.get();
    const auto slim = jvm.capture("slim");
    if (analyze({slim}).out.find("one under way") == std::string::npos) continue;
    const Json report = jsonReport(slim);
    expectThreadsEqualLive(report, live);
    EXPECT_EQ(findingsOf(report), findingsOf(before));
    EXPECT_EQ(report.texts({"complete", "problems"}), "true []");
    return;
  }
  FAIL() << "no capture was taken in a scavenge";
}

INSTANTIATE_TEST_SUITE_P(
    , ScavengeOnOpenJ9,
    testing::ValuesIn(onEveryOpenJ9({{"scavenge", {}, {"Deadlock", "MixedDeadlocks"}, {"-Xmn16m"}},
                                     {"scavenge_full_references",
                                      {},
                                      {"Deadlock", "MixedDeadlocks"},
                                      {"-Xmn16m", "-Xnocompressedrefs"}}})),
    kByName);

class CompactionOnOpenJ9 : public WithOpenJ9 {};

TEST_P(CompactionOnOpenJ9, GivesNoWrongClassAndNoAllClear) {
  RunningJvm jvm(GetParam());
  const Json before = jsonReport(jvm.capture("before"));
  jvm.tell("Collector.keepCollecting");
  int inCompaction = 0;
  for (int tries = 0; tries < 200 && inCompaction < 10; ++tries) {
    const Json report = jsonReport(jvm.capture("slim-" + std::to_string(tries)));
    const Json lock = lockWantedByAuditor(report);
    EXPECT_THAT(lock.isNull() ? "null" : lock["class"].text(),
                AnyOf("null", "scenarios.Deadlock$Ledger"));
    if (report["complete"].text() == "true") {
      EXPECT_THAT(findingsOf(report), testing::IsSupersetOf(findingsOf(before)));
    } else if (report["problems"].text().find("compacting the heap") != std::string::npos) {
      ++inCompaction;
    }
  }
  EXPECT_EQ(inCompaction, 10);
}

INSTANTIATE_TEST_SUITE_P(, CompactionOnOpenJ9,
                         testing::ValuesIn(onEveryOpenJ9(
                             {{"compaction", {}, {"Sliding", "Deadlock"}, {"-Xcompactgc"}}})),
                         kByName);

}  // namespace
}  // namespace jdump::test
