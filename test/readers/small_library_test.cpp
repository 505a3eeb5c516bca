// A library that lld linked, and whose unwind tables are only in .debug_frame.
#include <gmock/gmock.h>

#include "test/support/core_file.h"
#include "test/support/core_rewriter.h"
#include "test/support/crashes.h"
#include "test/support/slim.h"

namespace jdump::test {
namespace {

namespace fs = std::filesystem;

class SmallLibrary : public testing::Test {
 protected:
  static constexpr std::string_view kName = "libsmall_library.so";

  static fs::path library() { return fs::canonical(buildFolder() / "corpora" / kName); }

  static Strings framesInLibrary(const fs::path& dump, const Strings& arguments = {}) {
    const Json report = jsonReport(dump, Strings{"--mixed"} + arguments);
    Strings frames;
    for (const Json& frame :
         report["threads"].itemWith("name", "in-small-library")["frames"].items()) {
      if (frame["kind"].text() == "native" && frame["module"].text() == kName)
        frames.push_back(frame.texts({"symbol", "trust"}));
    }
    return frames;
  }

  static auto areAllFour() {
    using testing::EndsWith;
    return testing::ElementsAre(EndsWith("descend<0ul>() cfi"), EndsWith("descend<1ul>() cfi"),
                                EndsWith("descend<2ul>() cfi"),
                                "Java_scenarios_SmallLibrary_rest cfi");
  }

  static std::ptrdiff_t timesListed(const fs::path& dump) {
    return std::ranges::count_if(
        jsonReport(dump, {"info"})["image"]["modules"].items(),
        [](const Json& module) { return module["path"].text().ends_with(kName); });
  }

  const Jdk jdk = requiredJdk(17);
  const Core core{Recipe{"small_library", jdk, {"SmallLibrary"}, {}, {"--no-record"}}.lean()};
  ScratchFolder folder;
};

TEST_F(SmallLibrary, IsUnwoundByItsDebugFrameAsGdbDoes) {
  EXPECT_THAT(framesInLibrary(core.path()), areAllFour());
  expectNativeFramesEqualGdb(core, jdk);
}

TEST_F(SmallLibrary, IsUnwoundByTheDebugFrameOfItsDebugFile) {
  const fs::path stripped = folder / library().relative_path();
  const fs::path debug = stripped.parent_path() / "small.debug";
  create_directories(stripped.parent_path());
  run({"objcopy", "--only-keep-debug", "--compress-debug-sections", library(), debug});
  run({"objcopy", "--strip-all", "--add-gnu-debuglink", debug, library(), stripped});
  EXPECT_THAT(framesInLibrary(core.path(), {"--sysroot", folder.path()}), areAllFour());
  fs::remove(debug);
  EXPECT_THAT(framesInLibrary(core.path(), {"--sysroot", folder.path()}),
              testing::ElementsAre("null cfi", "null scan", "null scan",
                                   "Java_scenarios_SmallLibrary_rest scan"));
}

TEST_F(SmallLibrary, KeepsItsFramesInASlimCore) {
  expectSlimGivesSameReports(core.path(), folder / "slim");
  EXPECT_THAT(framesInLibrary(makeSlim(folder / "slim", folder / "slimmer")), areAllFour());
}

TEST_F(SmallLibrary, IsListedOnceEvenWithoutTheListOfFiles) {
  constexpr std::uint32_t kFileListNote = 0x46494c45;
  EXPECT_EQ(timesListed(core.path()), 1);
  const fs::path copy = copyOf(core.path(), folder / "core");
  editNotes(copy, kFileListNote, [](std::span<char> note) { std::ranges::fill(note, '\0'); });
  EXPECT_EQ(timesListed(copy), 1);
}

}  // namespace
}  // namespace jdump::test
