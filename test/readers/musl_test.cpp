// Programs that are built against musl, whose code has no unwind tables.
#include <elf.h>
#include <gmock/gmock.h>

#include "jdump/jdump.h"
#include "test/support/core_rewriter.h"
#include "test/support/crashes.h"
#include "test/support/slim.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;

struct MuslMachine {
  std::string name;
};

std::ostream& operator<<(std::ostream& out, const MuslMachine& each) { return out << each.name; }

class Musl : public WithCrashes, public testing::WithParamInterface<MuslMachine> {
 protected:
  /// The core of corpora/musl_program.cpp.
  std::filesystem::path coreOf(const std::string& failure) const {
    const Outcome made = run({sourceFolder() / "corpora/musl-core", GetParam().name,
                              folder_ / failure, failure, buildFolder()});
    if (made.status != 0) throw std::runtime_error(made.err);
    return folder_ / failure / "core";
  }

  static Json reportOf(const std::filesystem::path& core) {
    return Json::parse(analyze({core, "--format", "json", "--mixed"}).out);
  }

  static std::string functionsOf(const Json& thread) {
    std::string all;
    for (const Json& frame : thread["frames"].items()) {
      const std::string symbol = frame["symbol"].text();
      const std::size_t scope = symbol.rfind("::");
      const std::string name = symbol.substr(scope == std::string::npos ? 0 : scope + 2);
      if (frame["kind"].text() == "signal") all += " <signal>";
      if (symbol != "null") all += " " + name.substr(0, name.find('('));
    }
    return all;
  }

 private:
  ScratchFolder folder_;
};

TEST_P(Musl, AFaultIsFoundUnderTheHandlerThatAborted) {
  const Json report = reportOf(coreOf("fault"));
  EXPECT_EQ(report["crash"].texts({"cause", "signal", "fault_address"}), "fault SIGSEGV 0x8");
  EXPECT_THAT(functionsOf(crashedThreadOf(report)),
              HasSubstr(" raise abort reportAndAbort <signal> storeByte main"));
  EXPECT_THAT(functionsOf(crashedThreadOf(reportOf(coreOf("fault_in_libc")))),
              HasSubstr(" <signal> strlen measureName main"));
}

TEST_P(Musl, AnAssertionLeadsToItsFunction) {
  const Json report = reportOf(coreOf("assertion"));
  EXPECT_THAT(report["crash"]["signature"].text(), testing::MatchesRegex("abort: .*checkHeader"));
  EXPECT_THAT(functionsOf(crashedThreadOf(report)),
              HasSubstr(" abort __assert_fail checkHeader main"));
}

TEST_P(Musl, MutexesThatKnowTheirOwnerMakeADeadlock) {
  const Json report = reportOf(coreOf("owned_mutexes"));
  ASSERT_EQ(report["findings"].items().size(), 1U);
  EXPECT_THAT(report["findings"].items()[0]["signature"].text(),
              testing::MatchesRegex("deadlock: [^|]*lockBoth"));
}

TEST_P(Musl, APlainMutexIsSaidToHideItsOwner) {
  const Dump dump = *open(coreOf("plain_mutexes"));
  for (const JavaThread thread : dump.nativeThreads()) {
    EXPECT_TRUE(thread.dependencies().empty());
  }
  ASSERT_FALSE(dump.gaps().empty());
  const Gap gap = dump.gaps().back();
  EXPECT_TRUE(gap.couldHideFinding);
  EXPECT_THAT(gap.problem.message, HasSubstr("musl does not record who holds it"));
}

TEST_P(Musl, LibrariesAreFoundByTheLoadersListInACoreThatNamesNoFiles) {
  const std::filesystem::path core = coreOf("fault");
  editNotes(core, NT_FILE, [](std::span<char> note) { std::ranges::fill(note, 0); });
  const std::string root = GetParam().name == "aarch64" ? aarch64Jdk(25).home.parent_path() : "/";
  const Json bare = Json::parse(analyze({core, "--format", "json", "--sysroot", root}).out);
  EXPECT_EQ(bare["crash"].texts({"cause", "fault_address"}), "fault 0x8");
  EXPECT_THAT(bare["image"]["modules"].text(), HasSubstr("ld-musl-"));
}

INSTANTIATE_TEST_SUITE_P(, Musl, testing::Values(MuslMachine{"x86_64"}), kByName);
INSTANTIATE_TEST_SUITE_P(Aarch64, Musl, testing::Values(MuslMachine{"aarch64"}), kByName);

TEST_F(WithCrashes, AJvmWhoseSignalReturnAndAbortHaveNoTablesKeepsItsSignature) {
  Recipe recipe = crashRecipe("jni").with({"--preload", "c-tableless"});
  recipe.name += "_tableless";
  const Core core(recipe);
  const Json report = jsonReport(core.path(), {"--mixed"});
  EXPECT_EQ(report["crash"].texts({"cause", "fault_address", "signature"}),
            "fault 0x8 SIGSEGV: codec::decodeBlock < scenarios.Faults.decode");
  EXPECT_THAT(crashedThreadOf(report)["frames"].text(), HasSubstr("libc-tableless.so"));
  EXPECT_EQ(crashedThreadOf(report)["stack_end"].text(), "complete");
  const ScratchFolder folder;
  expectSlimGivesSameReports(core.path(), folder / "slim");
  core.discardUnlessFailed();
}

}  // namespace
}  // namespace jdump::test
