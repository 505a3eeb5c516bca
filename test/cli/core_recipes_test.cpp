// Runs the recipes of docs/cores.md as they stand there, but for the name of the program.
#include <gmock/gmock.h>
#include <re2/re2.h>

#include "test/support/crashes.h"

namespace jdump::test {
namespace {

class CoreRecipes : public WithCrashes {
 protected:
  /// The manual's text from `start` to the end of its block.
  static std::string recipeFrom(const std::string& start) {
    const std::string manual = readFile(sourceFolder() / "docs/cores.md");
    const std::string rest = manual.substr(manual.find("\n" + start));
    return rest.substr(1, rest.find("\n```") - 1);
  }

  int statusOf(std::string command) const {
    EXPECT_TRUE(RE2::Replace(&command, R"(-jar /?app\.jar)",
                             R"("${SMALL_JVM[@]}" -XX:-UsePerfData -cp "$2" scenarios.Glutton)"));
    return run({"bash", "-c",
                R"(cd "$0" && PATH=$1:$PATH && source "$3" && ulimit -c unlimited && )" + command,
                folder_.path(), requiredJdk(17).home / "bin",
                buildFolder() / "corpora/scenarios.jar", sourceFolder() / "corpora/dump.sh"})
        .status;
  }

  std::string crashInCore() const {
    for (const auto& file : std::filesystem::directory_iterator(folder_.path())) {
      if (file.path().extension() != ".log")
        return jsonReport(file.path())["crash"]["signature"].text();
    }
    return "no core";
  }

 private:
  ScratchFolder folder_{buildFolder()};
};

TEST_F(CoreRecipes, AContainerLeavesACoreOnlyWithItsInit) {
  const std::string container = "unshare --user --map-root-user --pid --fork ";
  if (run({"sh", "-c", container + "true"}).status != 0) GTEST_SKIP() << "unshare is not permitted";
  std::string entryPoint = recipeFrom("ENTRYPOINT");
  RE2::GlobalReplace(&entryPoint, R"(^ENTRYPOINT |[][",])", "");

  statusOf(container + entryPoint.substr(entryPoint.find("java ")));
  EXPECT_EQ(crashInCore(), "no core");
  EXPECT_EQ(statusOf(container + entryPoint), 134);
  EXPECT_EQ(crashInCore(), "oom: Java heap space");
}

TEST_F(CoreRecipes, GdbAsTheParentTakesTheCoreAndKeepsTheStatus) {
  const std::string recipe = "ulimit -c 0 && " + recipeFrom("gdb -batch");
  EXPECT_EQ(statusOf(recipe + " 7"), 7);
  EXPECT_EQ(crashInCore(), "no core");
  EXPECT_EQ(statusOf(recipe), 134);
  EXPECT_EQ(crashInCore(), "oom: Java heap space");
}

}  // namespace
}  // namespace jdump::test
