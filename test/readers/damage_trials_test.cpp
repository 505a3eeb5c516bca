// A sample of what docs/testing.md runs in full, under sanitizers.
#include <gmock/gmock.h>

#include "fuzz/trials.h"
#include "fuzz/whole_core.h"
#include "test/support/core_file.h"
#include "test/support/crashes.h"
#include "test/support/live_vm.h"
#include "test/support/slim.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;

Recipe hungOn(const Jdk& jdk, const std::string& dumper) {
  return Recipe{jdk.label + "_to_cut_" + dumper, jdk, {"States", "Deadlock"}}.lean().with(
      {"--dumper", dumper});
}

void expectNoCutMakesAFalseClaim(const std::filesystem::path& core) {
  const ScratchFolder folder;
  const auto copy = copyOf(core, folder / "core");
  const Strings whole = fuzz::claimsOf(copy);
  ASSERT_GT(whole.size(), 50U);
  for (const std::uint64_t length : fuzz::cutLengths(file_size(copy), 30, 1)) {
    resize_file(copy, length);
    EXPECT_EQ(fuzz::falseClaims(copy, whole), Strings()) << length;
  }
}

class DamageTrials : public testing::TestWithParam<Recipe> {};

TEST_P(DamageTrials, NoCutMakesAFalseClaimAndNoDamageCrashes) {
  const Core core(GetParam());
  expectNoCutMakesAFalseClaim(core.path());
  const ScratchFolder folder;
  const std::string slim =
      readFile(makeSlim(core.path(), folder / "slim", {"--locals", "--locks"}));
  int readable = 0;
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    readable += fuzz::analyseBytes(fuzz::damaged(slim, seed)) ? 1 : 0;
  }
  EXPECT_GT(readable, 30);
  core.discardUnlessFailed();
}

std::vector<Recipe> coresToDamage() {
  std::vector<Recipe> recipes;
  for (const Jdk& jdk : allJdks()) {
    if (jdk.release == 8 || jdk.release == 25)
      recipes.push_back(hungOn(jdk, kernelWritesCores() ? "kernel" : "gcore"));
    if (jdk.release == 21) recipes.push_back(hungOn(jdk, "gcore"));
  }
  return recipes;
}

INSTANTIATE_TEST_SUITE_P(, DamageTrials, testing::ValuesIn(coresToDamage()), kByName);

TEST_F(WithCrashes, ACutCoreNeverTakesAFaultForAnAbort) {
  const Core core(crashRecipe("jni"));
  expectNoCutMakesAFalseClaim(core.path());
  const ScratchFolder folder;
  const auto copy = copyOf(core.path(), folder / "core");
  resize_file(copy, 1 << 20);
  const Json report = jsonReport(copy);
  EXPECT_EQ(report["crash"].texts({"cause", "signature", "signature_complete"}),
            "unknown unknown: SIGABRT false");
  EXPECT_TRUE(report["runtime"].isNull());
  const Json thread = crashedThreadOf(report);
  EXPECT_EQ(thread["frames"].items().at(0).texts({"module", "pc"}),
            "libc.so.6 " + thread["registers"]["rip"].text());
  EXPECT_THAT(analyze({copy}).out,
              testing::AllOf(HasSubstr("libjvm.so lies past the end"), HasSubstr("  rip 0x")));
}

TEST(DamagedHeap, CrashesNoCommand) {
  const ScratchFolder folder;
  fuzz::WholeCore core(copyOf(Core::deadlocked().path(), folder / "core"));
  int traced = 0;
  for (std::uint64_t seed = 0; seed < 30; ++seed) {
    traced += core.analyseWith(fuzz::WholeCore::randomRecipe(seed)) ? 1 : 0;
  }
  EXPECT_GT(traced, 15);
}

TEST(CutSnapshot, ThatHasLostItsNotesStillHasItsJavaThreads) {
  const Core core(hungOn(requiredJdk(17), "gcore"));
  const ScratchFolder folder;
  const auto copy = copyOf(core.path(), folder / "core");
  resize_file(copy, offsetOfNotes(copy));
  const Json report = jsonReport(copy);
  EXPECT_THAT(report["problems"].text(), HasSubstr("and the threads' registers with them"));
  expectThreadsEqualLive(report, core.live());
  EXPECT_EQ(findingsOf(report), findingsOf(jsonReport(core.path())));
  EXPECT_THAT(report["image"]["modules"].text(), HasSubstr("/lib/server/libjvm.so"));
  core.discardUnlessFailed();
}

TEST(RandomDamage, KeepsTheSizeOfAFileThatEndsWithinAWord) {
  for (std::uint64_t seed = 0; seed < 100; ++seed) {
    EXPECT_EQ(fuzz::damaged(std::string(11, 'x'), seed).size(), 11U) << "seed " << seed;
  }
}

}  // namespace
}  // namespace jdump::test
