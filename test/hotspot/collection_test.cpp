// Cores taken after or during a collection that moved the scenarios' objects.
#include <gmock/gmock.h>
#include <re2/re2.h>

#include "test/support/live_vm.h"

namespace jdump::test {
namespace {

struct Collection {
  std::string name;
  std::vector<int> releases;
  Strings options;
};

std::vector<Recipe> recipesFor(const std::string& command,
                               const std::vector<Collection>& collections) {
  std::vector<Recipe> recipes;
  for (const Collection& collection : collections) {
    for (const int release : collection.releases) {
      const auto jdk = findJdk(release);
      if (!jdk) continue;
      recipes.push_back(
          Recipe{jdk->label + "_" + collection.name, *jdk, restingScenarios(), collection.options}
              .lean()
              .with({"--then", command, "--delay", "300"}));
    }
  }
  return recipes;
}

/// Takes cores until one is from the moment wanted. `isWanted` must not ask jdump, or it could
/// throw away the very core that jdump misreads.
Core coreWhere(const Recipe& recipe, const std::function<bool(const Core&)>& isWanted) {
  constexpr int kMostTries = 25;
  for (int tries = 0; tries < kMostTries; ++tries) {
    Core core(recipe);
    if (isWanted(core)) return core;
    core.discard();
  }
  throw std::runtime_error("no core was taken at the moment wanted");
}

bool runsAnyOf(const Core& core, const char* functions) {
  return RE2::PartialMatch(core.nativeStacks(), functions);
}

bool isCopyingYoungObjects(const Core& core) {
  return runsAnyOf(core,
                   "(DefNew|ParNew)Generation::collect|PSPromotionManager::(drain|copy|process)|"
                   "G1ParTask::work|::evacuate_(initial_)?collection_set");
}

bool isInFullCollection(const Core& core) {
  return runsAnyOf(core,
                   "(MarkSweep|SerialFullGC)::invoke_at_safepoint|G1FullCollector::(collect|phase)|"
                   "PSParallelCompact::(marking_phase|summary_phase|forward_|adjust_|compact)|"
                   "ShenandoahFullGC::do_it");
}

// ZGC's pauses move nothing, while any of Shenandoah's may be that of a full collection.
bool hasMovedLocksConcurrently(const Core& core) {
  return core.hasLedgerMoved() && !runsAnyOf(core, "VM_Shenandoah\\w+::doit\\(");
}

void expectAllKnown(const Core& core, int release) {
  const Json report = jsonReport(core.path());
  expectThreadsEqualLive(report, core.live());
  expectJstackEqualsLive(core, release, Addresses::Moved);
  EXPECT_EQ(findingsOf(report), restingFindings());
  EXPECT_EQ(report["problems"].text(), "[]");
  core.discardUnlessFailed();
}

class ConcurrentCollection : public testing::TestWithParam<Recipe> {};

TEST_P(ConcurrentCollection, LeavesEverythingKnown) {
  const Core core = coreWhere(GetParam(), hasMovedLocksConcurrently);
  expectAllKnown(core, GetParam().jdk.release);
}

// With no fragmentation allowed, ZGC relocates every page that has any garbage.
INSTANTIATE_TEST_SUITE_P(
    Finished, ConcurrentCollection,
    testing::ValuesIn(recipesFor(
        "collect",
        {
            {"zgc_unhealed", {11, 17, 21, 25}, {"-XX:+UseZGC", "-XX:ZFragmentationLimit=0"}},
            {"generational_zgc_unhealed",
             {21},
             {"-XX:+UseZGC", "-XX:+ZGenerational", "-XX:ZFragmentationLimit=0"}},
        })),
    kByName);

INSTANTIATE_TEST_SUITE_P(
    UnderWay, ConcurrentCollection,
    testing::ValuesIn(recipesFor(
        "keep-collecting",
        {
            {"zgc_busy", {11, 21, 25}, {"-XX:+UseZGC", "-XX:ZFragmentationLimit=0"}},
            {"generational_zgc_busy",
             {21},
             {"-XX:+UseZGC", "-XX:+ZGenerational", "-XX:ZFragmentationLimit=0"}},
            {"shenandoah_busy",
             {17, 25},
             {"-XX:+UseShenandoahGC", "-XX:ShenandoahGarbageThreshold=0",
              "-XX:+ShenandoahAlwaysClearSoftRefs", "-XX:ShenandoahImmediateThreshold=100"}},
        })),
    kByName);

class YoungCollection : public testing::TestWithParam<Recipe> {};

TEST_P(YoungCollection, LeavesEverythingKnown) {
  const Core core = coreWhere(GetParam(), isCopyingYoungObjects);
  EXPECT_EQ(jsonReport(core.path(), {"info"})["runtime"]["safepoint"]["state"].text(), "reached");
  expectAllKnown(core, GetParam().jdk.release);
}

INSTANTIATE_TEST_SUITE_P(
    , YoungCollection,
    testing::ValuesIn(recipesFor("keep-allocating",
                                 {
                                     {"serial_young", {8, 25}, {"-XX:+UseSerialGC", "-Xms96m"}},
                                     {"parallel_young", {8, 25}, {"-XX:+UseParallelGC", "-Xms96m"}},
                                     {"g1_young", {8, 25}, {"-XX:+UseG1GC"}},
                                     {"cms_young", {8, 11}, {"-XX:+UseConcMarkSweepGC", "-Xms96m"}},
                                 })),
    kByName);

class FullCollection : public testing::TestWithParam<Recipe> {};

TEST_P(FullCollection, LeavesEachFactRightOrUnknown) {
  const Core core = coreWhere(GetParam(), isInFullCollection);
  const Json report = jsonReport(core.path());
  EXPECT_EQ(report["runtime"]["safepoint"]["state"].text(), "reached");
  EXPECT_THAT(report["problems"].text(), testing::HasSubstr("may have been compacting"));
  for (const Json& live : core.live()["threads"].items()) {
    if (live["os_tid"].integer() == 0) continue;
    SCOPED_TRACE(live["name"].text());
    const Json thread = report["threads"].itemWith("os_tid", live["os_tid"].text());
    EXPECT_EQ(thread["frames"].items().size(), live["frames"].items().size());
    EXPECT_EQ(framesOf(thread).back(), framesOf(live).back());
    const bool isUnknown = !thread["problems"].items().empty();
    for (const std::string_view key : {"id", "name", "daemon", "priority", "state"}) {
      const std::string text = thread[key].text();
      if (isUnknown && (text == "null" || text.starts_with('-') || text.starts_with("<thread")))
        continue;
      EXPECT_EQ(text, live[key].text());
    }
    const Json blocker = thread["blocking_object"];
    if (blocker.isNull()) continue;
    EXPECT_TRUE(blocker["class"].isNull());
    if (!blocker["owner"].isNull() && blocker["owner"].integer() > 0) {
      EXPECT_EQ(blocker["owner"].text(), live["lock_owner"].text());
    }
  }
  core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(
    , FullCollection,
    testing::ValuesIn(recipesFor(
        "keep-collecting",
        {
            {"serial_full", {8, 25}, {"-XX:+UseSerialGC"}},
            {"parallel_full", {8, 25}, {"-XX:+UseParallelGC"}},
            {"g1_full", {8, 25}, {"-XX:+UseG1GC"}},
            {"shenandoah_full", {25}, {"-XX:+UseShenandoahGC", "-XX:-ExplicitGCInvokesConcurrent"}},
        })),
    kByName);

}  // namespace
}  // namespace jdump::test
