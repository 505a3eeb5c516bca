// Cores taken after or during a collection that moved the scenarios' objects.
#include <gmock/gmock.h>
#include <re2/re2.h>

#include "test/support/live_vm.h"
#include "test/support/slim.h"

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
  constexpr int kMostTries = 50;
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
            {"zgc_unhealed", {11, 17, 21, 25, 27}, {"-XX:+UseZGC", "-XX:ZFragmentationLimit=0"}},
            {"generational_zgc_unhealed",
             {21},
             {"-XX:+UseZGC", "-XX:+ZGenerational", "-XX:ZFragmentationLimit=0"}},
        })),
    kByName);
INSTANTIATE_TEST_SUITE_P(
    Aarch64, ConcurrentCollection,
    testing::ValuesIn(onAarch64(Recipe{"zgc_unhealed",
                                       {},
                                       restingScenarios(),
                                       {"-XX:+UseZGC", "-XX:ZFragmentationLimit=0"},
                                       {"--then", "collect", "--delay", "3000"}}
                                    .lean(),
                                {25})),
    kByName);

INSTANTIATE_TEST_SUITE_P(
    UnderWay, ConcurrentCollection,
    testing::ValuesIn(recipesFor(
        "keep-collecting",
        {
            {"zgc_busy", {11, 21, 25, 27}, {"-XX:+UseZGC", "-XX:ZFragmentationLimit=0"}},
            {"generational_zgc_busy",
             {21},
             {"-XX:+UseZGC", "-XX:+ZGenerational", "-XX:ZFragmentationLimit=0"}},
            {"shenandoah_busy",
             {17, 25, 27},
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

// Where Parallel's workers take every processor, the signal is seldom sent before a pause ends.
INSTANTIATE_TEST_SUITE_P(
    , YoungCollection,
    testing::ValuesIn(recipesFor("keep-allocating",
                                 {
                                     {"serial_young", {8, 25, 27}, {"-XX:+UseSerialGC", "-Xms96m"}},
                                     {"parallel_young",
                                      {8, 25, 27},
                                      {"-XX:+UseParallelGC", "-XX:ParallelGCThreads=1", "-Xms96m"}},
                                     {"g1_young", {8, 25, 27}, {"-XX:+UseG1GC"}},
                                     {"cms_young", {8, 11}, {"-XX:+UseConcMarkSweepGC", "-Xms96m"}},
                                 })),
    kByName);

/// With Sliding, each collection moves the scenarios' objects.
std::vector<Recipe> fullCollections(const std::string& moment,
                                    std::vector<Collection> collections) {
  for (Collection& collection : collections) {
    collection.name += "_" + moment;
    collection.options.emplace_back("-XX:MarkSweepDeadRatio=0");
  }
  std::vector<Recipe> recipes = recipesFor("keep-collecting", collections);
  for (Recipe& recipe : recipes) {
    recipe.scenarios = {"Sliding", "Deadlock", "MixedDeadlocks"};
    if (recipe.jdk.release >= 21) recipe.scenarios.emplace_back("VirtualDeadlocks");
  }
  return recipes;
}

std::set<std::string> findingsIn(const Recipe& recipe) {
  std::set<std::string> all = restingFindings();
  std::erase_if(all, [](const std::string& each) { return each.starts_with("abandoned"); });
  if (recipe.jdk.release >= 21) all.merge(std::set(findingsOfHang("VirtualDeadlocks")));
  return all;
}

/// JDK 8 names an anonymous class by a hash, which a full collection takes out of the header.
Strings withoutHashes(Strings frames) {
  for (std::string& frame : frames) {
    RE2::Replace(&frame, R"((\$\$Lambda\$\d+)\S*)", "\\1");
  }
  return frames;
}

/// Returns how many of the live VM's threads have their name and state.
std::size_t expectEachFactRightOrUnknown(const Json& report, const Json& record) {
  std::size_t known = 0;
  for (const Json& live : record["threads"].items()) {
    if (live["os_tid"].integer() == 0) continue;
    SCOPED_TRACE(live["name"].text());
    const Json thread = report["threads"].itemWith("os_tid", live["os_tid"].text());
    EXPECT_EQ(withoutHashes(framesOf(thread)), withoutHashes(framesOf(live)));
    const bool isUnknown = !thread["problems"].items().empty();
    if (!isUnknown) ++known;
    for (const std::string_view key : {"id", "name", "daemon", "priority", "state"}) {
      const std::string text = thread[key].text();
      if (isUnknown && (text == "null" || text.starts_with('-') || text.starts_with("<thread")))
        continue;
      EXPECT_EQ(text, live[key].text());
    }
    const Json blocker = thread["blocking_object"];
    if (blocker.isNull() || live["behind_virtual"].isTrue()) continue;
    EXPECT_THAT(blocker["class"].text(), testing::AnyOf("null", live["lock_class"].text()));
    if (!blocker["owner"].isNull() && blocker["owner"].integer() > 0) {
      EXPECT_EQ(blocker["owner"].text(), live["lock_owner"].text());
    }
  }
  return known;
}

class MarkingCollection : public testing::TestWithParam<Recipe> {};

TEST_P(MarkingCollection, LeavesEverythingKnown) {
  const Core core = coreWhere(GetParam(), [](const Core& taken) {
    return runsAnyOf(taken,
                     "(MarkSweep|SerialFullGC)::(follow_stack|mark_sweep_phase1|phase1_mark)|"
                     "G1FullGCMarkTask::work|PSParallelCompact::marking_phase");
  });
  const Json report = jsonReport(core.path());
  if (GetParam().jdk.release == 8) {
    EXPECT_EQ(expectEachFactRightOrUnknown(report, core.live()),
              core.live()["threads"].items().size());
  } else {
    expectThreadsEqualLive(report, core.live());
  }
  EXPECT_EQ(findingsOf(report), findingsIn(GetParam()));
  EXPECT_EQ(report.texts({"complete", "problems"}), "true []");
  core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(
    , MarkingCollection,
    testing::ValuesIn(fullCollections("marking", {{"serial", {8, 21, 27}, {"-XX:+UseSerialGC"}},
                                                  {"parallel", {8, 21, 27}, {"-XX:+UseParallelGC"}},
                                                  {"g1", {8, 11, 25, 27}, {"-XX:+UseG1GC"}}})),
    kByName);

class FullCollection : public testing::TestWithParam<Recipe> {};

TEST_P(FullCollection, LeavesEachFactRightOrUnknownAndSaysIfAFindingMayBeHidden) {
  const Core core = coreWhere(GetParam(), [](const Core& taken) {
    return runsAnyOf(taken,
                     "MarkSweep::mark_sweep_phase[34]|G1FullGC(Adjust|Compact)Task::work|"
                     "PSParallelCompact::(adjust_|compact)|ShenandoahFullGC::do_it");
  });
  const Json report = jsonReport(core.path());
  EXPECT_EQ(report["runtime"]["safepoint"]["state"].text(), "reached");
  const std::size_t known = expectEachFactRightOrUnknown(report, core.live());
  const std::string collector = report["runtime"]["collector"].text();
  const bool keepsDestinations =
      collector != "Shenandoah" && (collector != "Parallel" || GetParam().jdk.release >= 23);
  if (keepsDestinations) {
    EXPECT_GT(known, 0U);
  }
  if (report["complete"].isTrue()) {
    EXPECT_EQ(report["findings"].items().size(), findingsIn(GetParam()).size());
  }
  EXPECT_EQ(analyze({core.path(), "--fail-on", "incomplete"}).status,
            report["complete"].isTrue() ? 0 : 1);
  EXPECT_TRUE(collector != "Shenandoah" || !report["complete"].isTrue());
  const ScratchFolder folder;
  EXPECT_EQ(jsonReport(makeSlim(core.path(), folder / "slim")).text(), report.text());
  core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(
    , FullCollection,
    testing::ValuesIn(fullCollections(
        "moving",
        {
            {"serial", {8, 21}, {"-XX:+UseSerialGC"}},
            {"parallel", {8, 25, 27}, {"-XX:+UseParallelGC"}},
            {"g1", {8, 25, 27}, {"-XX:+UseG1GC"}},
            {"shenandoah", {25}, {"-XX:+UseShenandoahGC", "-XX:-ExplicitGCInvokesConcurrent"}},
        })),
    kByName);

}  // namespace
}  // namespace jdump::test
