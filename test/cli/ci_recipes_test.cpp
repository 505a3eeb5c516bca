#include <gmock/gmock.h>

#include <regex>

#include "test/support/core_file.h"
#include "test/watch/watched.h"

namespace jdump::test {
namespace {

TEST(CiRecipes, FailTheJobOnACrashThatTheBuildHidesAndLeaveWhatTheyCollect) {
  const std::regex command(R"(jdump-analyze watch [^']* -- \./mvnw verify)");
  int count = 0;
  for (const std::string& line : linesOf(readFile(sourceFolder() / "docs/ci.md"))) {
    std::smatch found;
    if (!std::regex_search(line, found, command)) continue;
    ++count;
    const Watching watching;
    std::string script = "#!/bin/sh\n";
    for (const std::string& word : watching.java("aborts")) {
      script += "'" + word + "' ";
    }
    permissions(writeFile(watching.folder / "mvnw", script + "|| true\n"),
                std::filesystem::perms::owner_all);
    EXPECT_EQ(
        run(watching.inFolder({"sh", "-c", "PATH=$0:$PATH; " + found.str(), buildFolder()})).status,
        1)
        << line;
    const std::string folder =
        line.find("--dir evidence") != std::string::npos ? "evidence" : "jdump-evidence";
    EXPECT_THAT(readFile(watching.folder / folder / "junit.xml"),
                testing::HasSubstr("abort: codec::checkHeader"));
  }
  EXPECT_EQ(count, 3);
}

}  // namespace
}  // namespace jdump::test
