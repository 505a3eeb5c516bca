// Memory outside the heap, on real JVMs, against what the kernel and malloc() themselves count.
#include <gmock/gmock.h>

#include "test/support/both_vms.h"
#include "test/support/running_jvm.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

constexpr double kFilled = 2000 * 65'000.0;

double figure(const Json& number) { return static_cast<double>(number.integer()); }

Json memoryIn(const std::filesystem::path& core) {
  return validJson({"memory", core}, "memory.schema.json");
}

double bytesCountedIn(const std::filesystem::path& folder) {
  return std::stod(readFile(folder / "in-use.txt"));
}

class NativeMemory : public WithOpenJ9 {
 protected:
  /// Takes a whole capture of the scenario, and checks what holds for any.
  Json account(const std::string& kind, const Strings& options = {}) {
    Recipe recipe = GetParam();
    recipe.jvmOptions = recipe.jvmOptions + options + Strings{"-Dblocks=" + kind};
    setenv("MALLOC_ARENA_MAX", "4", 1);
    jvm.emplace(recipe);
    const double resident = 1024 * std::stod(jvm->status("VmRSS"));
    core = jvm->capture("core", {"--whole"});
    Json use = memoryIn(core);
    EXPECT_EQ(use["problems"].text(), "[]");
    EXPECT_NEAR(figure(use["process"]["resident_bytes"]), resident, resident / 20);
    std::int64_t sum = 0;
    for (const Json& area : use["areas"].items()) {
      sum += area["resident_bytes"].isNull() ? 0 : area["resident_bytes"].integer();
    }
    EXPECT_EQ(sum, use["process"]["resident_bytes"].integer());
    return use;
  }

  void expectUseAsCounted(const Json& use, double part) const {
    const double counted = bytesCountedIn(jvm->file(""));
    EXPECT_NEAR(figure(use["malloc"]["used_bytes"]), counted, counted * part);
  }

  std::string report() const { return analyze({core}).out; }

  std::optional<RunningJvm> jvm;
  std::filesystem::path core;
};

TEST_P(NativeMemory, IsRightOrSaysItIsNotWhileAThreadIsInsideMalloc) {
  account("held");
  jvm->tell("Blocks.churn");
  for (int seen = 0, tries = 0; seen < 2; ++tries) {
    ASSERT_LT(tries, 100);
    std::filesystem::remove(core);
    jvm->capture("core", {"--whole"});
    const std::string stack =
        analyze({core, "--mixed", "--thread", "churner", "--format", "jstack"}).out;
    if (!testing::Value(stack,
                        testing::ContainsRegex("libc.so[^\n]*\n[^\n]*(Java_|Native Method)")))
      continue;
    ++seen;
    const Json use = memoryIn(core);
    if (use["problems"].items().empty()) expectUseAsCounted(use, 0.03);
    EXPECT_THAT(report(), testing::Not(HasSubstr("leaked")));
  }
}

TEST_P(NativeMemory, OfJavaObjectsHasAHolderAndGrows) {
  const Json use = account("held");
  expectUseAsCounted(use, 0.02);
  const Json holder = use["native_holders"].items().at(0);
  EXPECT_EQ(holder["name"].text(), "Blocks.OPEN");
  EXPECT_EQ(holder["native_owners"].texts({"class", "instances"}), "scenarios.Blocks$Coder 2000");
  EXPECT_NEAR(figure(holder["native_bytes"]), kFilled, kFilled / 50);
  EXPECT_THAT(report(),
              StartsWith("MEMORY  2,000 objects of Blocks$Coder have 124 MiB from malloc"));

  const std::filesystem::path slim = jvm->file("slim");
  analyze({"slim", core, "-o", slim});
  EXPECT_EQ(memoryIn(slim).text(), use.text());

  jvm->tell("Blocks.addMore");
  const std::string grown = analyze({"compare", core, jvm->capture("later", {"--whole"})}).out;
  EXPECT_THAT(grown, HasSubstr("what is resident of malloc"));
  EXPECT_THAT(grown, HasSubstr("what Blocks.OPEN holds"));
}

TEST_P(NativeMemory, ThatNothingLeadsToIsALeakOfWhoeverHadIt) {
  const Json blocks = account("leaked")["malloc"]["owners"].items().at(0);
  EXPECT_EQ(blocks.texts({"kind", "owner"}), "leaked scenarios.Blocks$Coder.handle");
  EXPECT_NEAR(figure(blocks["bytes"]), kFilled, kFilled / 20);
  EXPECT_THAT(analyze({"--pid", jvm->pid()}).out,
              testing::ContainsRegex("^MEMORY  12. MiB from malloc has leaked"));
}

TEST_P(NativeMemory, ThatALibraryKeepsIsNoFinding) {
  const Json blocks = account("cached")["malloc"]["owners"].items().at(0);
  EXPECT_EQ(blocks.texts({"kind", "owner"}), "library libblocks.so");
  EXPECT_NEAR(figure(blocks["bytes"]), kFilled, kFilled / 20);
  EXPECT_THAT(report(), StartsWith("NO DEADLOCK FOUND"));
}

TEST_P(NativeMemory, ThatWasFreedIsFragmentationAndNoLeak) {
  const Json use = account("fragmented");
  EXPECT_NEAR(figure(use["malloc"]["free_resident_bytes"]), kFilled, kFilled / 10);
  EXPECT_THAT(report(), HasSubstr("that is fragmentation, and no leak"));
  EXPECT_THAT(report(), HasSubstr("System.trim_native_heap"));
}

TEST_P(NativeMemory, OfMappedFilesCountsThoseThatAreGarbage) {
  account("mapped", {"-Xmn40m"});
  EXPECT_THAT(analyze({"memory", core}).out,
              HasSubstr("mapped buffers have 124 MiB, and most are garbage"));
}

TEST_P(NativeMemory, OfDeflatersIsNamedAfterTheirListAndNotTheirCleaners) {
  EXPECT_EQ(account("deflaters")["native_holders"].items().at(0)["name"].text(), "Blocks.OPEN");
}

INSTANTIATE_TEST_SUITE_P(, NativeMemory,
                         testing::ValuesIn(onBothVms({"blocks", {}, {"Blocks"}}, {8, 17, 25, 27})),
                         kByName);

class NativeMemoryOfHotSpot : public NativeMemory {};

TEST_P(NativeMemoryOfHotSpot, IsCountedAsOtherAllocatorsCountIt) {
  for (const std::string library : {"libjemalloc.so.2", "libtcmalloc_minimal.so.4"}) {
    setenv("LD_PRELOAD", library.c_str(), 1);
    const Json use = account("held");
    EXPECT_THAT(library, HasSubstr(use["malloc"]["name"].text()));
    expectUseAsCounted(use, 0.1);
  }
}

TEST_P(NativeMemoryOfHotSpot, IsNoLeakInAHeapThatMayHaveTooMuchOfItsLimit) {
  if (GetParam().jdk.release >= 27) GTEST_SKIP() << "JDK 27 has no -XX:MaxRAM";
  const Strings heap{"-XX:+UseSerialGC", "-Xms200m", "-Xmx200m", "-Xmn190m"};
  EXPECT_EQ(account("garbage", heap + Strings{"-XX:MaxRAM=240m"})["process"].texts(
                {"limit_bytes", "limit_source"}),
            "251658240 max_ram");
  EXPECT_THAT(report(), StartsWith("MEMORY  the process has"));
  EXPECT_THAT(report(), HasSubstr("Nothing in the heap leaks"));
  account("garbage", heap + Strings{"-XX:MaxRAM=400m"});
  EXPECT_THAT(report(), StartsWith("NO DEADLOCK FOUND"));
}

INSTANTIATE_TEST_SUITE_P(, NativeMemoryOfHotSpot,
                         testing::ValuesIn(onEveryJdk({"blocks", {}, {"Blocks"}})), kByName);

class MallocOfAarch64 : public testing::TestWithParam<Recipe> {};

TEST_P(MallocOfAarch64, IsCountedAsGlibcCountsIt) {
  const Core core(GetParam());
  const Json use = memoryIn(core.path());
  const double counted = bytesCountedIn(core.path().parent_path());
  EXPECT_NEAR(figure(use["malloc"]["used_bytes"]), counted, counted / 50);
  EXPECT_EQ(use["native_holders"].items().at(0)["name"].text(), "Blocks.OPEN");
  core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(
    Aarch64, MallocOfAarch64,
    testing::ValuesIn(onAarch64({"blocks", {}, {"Blocks"}, {}, {"--no-record"}}, {21})), kByName);

class PooledBuffers : public WithOpenJ9 {};

TEST_P(PooledBuffers, AreALeakOnlyIfTheyWereDroppedWithoutRelease) {
  constexpr std::int64_t kKept = 8 << 20;
  for (const bool releases : {false, true}) {
    Recipe recipe = GetParam();
    recipe.jvmOptions.push_back(releases ? "-Drelease=true" : "-Drelease=false");
    const RunningJvm jvm(recipe);
    const std::filesystem::path core = jvm.capture("core", {"--whole"});
    const Json pools = memoryIn(core)["buffer_pools"];
    EXPECT_EQ(pools["reachable_bytes"].integer(), kKept);
    EXPECT_EQ(pools["handed_out_bytes"].integer(), releases ? kKept : 4 * kKept);
    const std::string text = analyze({core, "--heap", "always"}).out;
    EXPECT_THAT(text, StartsWith(releases ? "NO DEADLOCK" : "MEMORY  24.0 MiB of Netty's pooled"));
    if (releases) continue;
    EXPECT_THAT(text, HasSubstr("last saw a lost buffer at scenarios.PooledBuffers.read("));
    EXPECT_THAT(text, HasSubstr("what they read: scenarios.PooledBuffers"));
  }
}

INSTANTIATE_TEST_SUITE_P(, PooledBuffers,
                         testing::ValuesIn(withLibraries({"pooled", {}, {"PooledBuffers"}})),
                         kByName);

}  // namespace
}  // namespace jdump::test
