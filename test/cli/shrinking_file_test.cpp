#include <gmock/gmock.h>

#include "test/support/core_file.h"
#include "test/support/slim.h"

namespace jdump::test {
namespace {

class ShrinkingFile : public testing::Test {
 protected:
  /// Runs jdump-analyze, and cuts the file just after its `nth` mapping.
  static Outcome analyzeAndCut(const std::filesystem::path& file, std::uintmax_t size, int nth,
                               const Strings& arguments) {
    const auto shim = buildFolder() / "corpora/libshrink_when_mapped.so";
    return run(Strings{"env", "LD_PRELOAD=" + shim.string(), "SHRINK_FILE=" + file.string(),
                       "SHRINK_TO=" + std::to_string(size), "SHRINK_AT=" + std::to_string(nth),
                       buildFolder() / "jdump-analyze"} +
               arguments);
  }

  ScratchFolder folder;
  const std::filesystem::path whole = makeSlim(Core::deadlocked().path(), folder / "whole");
  const std::filesystem::path victim = folder / "victim";
};

// A cut of a few bytes raises no signal.
TEST_F(ShrinkingFile, IsRefusedAndLeavesNoOutput) {
  for (const std::uintmax_t size :
       {std::uintmax_t{0}, file_size(whole) / 2, file_size(whole) - 1}) {
    for (const Strings& command : {Strings{}, Strings{"slim", "-o", folder / "out"}}) {
      const Outcome outcome =
          analyzeAndCut(copyOf(whole, victim), size, 1, command + Strings{victim});
      EXPECT_EQ(outcome.status, 3);
      EXPECT_EQ(outcome.out, "");
      EXPECT_THAT(outcome.err, testing::EndsWith("victim: it shrank while it was being read\n"));
      EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 2);
    }
  }
}

// Triage maps a file once to tell its kind, and again to read it.
TEST_F(ShrinkingFile, IsUnreadableInTriageWhichReportsTheOthers) {
  for (const std::uintmax_t tenths : {0U, 3U, 6U, 9U}) {
    const Outcome outcome = analyzeAndCut(copyOf(whole, victim), file_size(whole) * tenths / 10, 2,
                                          {"triage", folder.path(), "--format", "json"});
    ASSERT_EQ(outcome.status, 0);
    const Json triage = Json::parse(outcome.out);
    EXPECT_THAT(triage["unreadable"].text(), testing::HasSubstr("it shrank while"));
    EXPECT_THAT(
        triage["groups"].text(),
        testing::AllOf(testing::HasSubstr("/whole"), testing::Not(testing::HasSubstr("victim"))));
  }
}

TEST_F(ShrinkingFile, MayBeALibrary) {
  const auto library = requiredJdk(17).home / "lib/server/libjvm.so";
  copyOf(library, folder / "libjvm.so");
  const Outcome outcome = analyzeAndCut(
      folder / "libjvm.so", 0, 1, {Core::deadlocked().path(), "--mixed", "--jdk", folder.path()});
  EXPECT_EQ(outcome.status, 3);
  EXPECT_THAT(outcome.err, testing::HasSubstr("one of its libraries shrank"));
}

}  // namespace
}  // namespace jdump::test
