#include "test/support/cores.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <map>

namespace jdump::test {

namespace fs = std::filesystem;

Strings operator+(Strings first, const Strings& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

fs::path buildFolder() { return JDUMP_BUILD_DIR; }
fs::path sourceFolder() { return JDUMP_SOURCE_DIR; }

const std::vector<Jdk>& allJdks() {
  static const std::vector<Jdk> kJdks = [] {
    std::vector<Jdk> found;
    std::map<int, int> seen;
    for (const std::string& line : linesOf(outputOf({sourceFolder() / "scripts/list-jdks"}))) {
      const int release = std::stoi(line);
      const int count = ++seen[release];
      found.push_back(
          {release, line.substr(line.find(' ') + 1),
           "jdk" + std::to_string(release) + (count > 1 ? "_" + std::to_string(count) : "")});
    }
    return found;
  }();
  return kJdks;
}

std::optional<Jdk> findJdk(int release) {
  for (const Jdk& jdk : allJdks()) {
    if (jdk.release == release) return jdk;
  }
  return std::nullopt;
}

Jdk requiredJdk(int release) {
  if (const auto jdk = findJdk(release)) return *jdk;
  [&] { GTEST_SKIP() << "there is no JDK " << release; }();
  // GoogleTest takes this exception to mean that the result has been recorded.
  throw testing::AssertionException({testing::TestPartResult::kSkip, __FILE__, __LINE__, ""});
}

Jdk aarch64Jdk(int release) {
  const char* named = std::getenv("XDG_CACHE_HOME");
  const fs::path cache = named != nullptr ? named : fs::path(std::getenv("HOME")) / ".cache";
  const std::string number = std::to_string(release);
  return {release, cache / "jdump/aarch64" / ("jdk-" + number) / "jdk", "aarch64_jdk" + number,
          true};
}

Recipe Recipe::lean() const {
  Recipe recipe = with({"--filter", "0x37"});
  recipe.jvmOptions.emplace_back("-XX:+PerfDisableSharedMem");
  return recipe;
}

Recipe Recipe::with(const Strings& moreToolOptions) const {
  return {name, jdk, scenarios, jvmOptions, toolOptions + moreToolOptions};
}

std::ostream& operator<<(std::ostream& out, const Recipe& recipe) { return out << recipe.name; }

std::vector<Recipe> onEveryJdk(const Recipe& recipe, int oldest) {
  std::vector<Recipe> recipes;
  for (const Jdk& jdk : allJdks()) {
    if (jdk.release < oldest) continue;
    recipes.push_back(recipe);
    recipes.back().name = jdk.label + "_" + recipe.name;
    recipes.back().jdk = jdk;
  }
  return recipes;
}

std::vector<Recipe> onAarch64(const Recipe& recipe, std::initializer_list<int> releases) {
  std::vector<Recipe> recipes;
  for (const int release : releases) {
    Recipe& each = recipes.emplace_back(recipe);
    each.jdk = aarch64Jdk(release);
    each.name = each.jdk.label + "_" + recipe.name;
  }
  return recipes;
}

const Strings& restingScenarios() {
  // A first redefinition discards all compiled code, so it comes before Frames.
  static const Strings kScenarios{"Redefined",      "States",    "Deadlock",
                                  "MixedDeadlocks", "HeldLocks", "Frames"};
  return kScenarios;
}

bool kernelWritesCores() {
  return run({"bash", "-c", "source \"$0\" && kernel_writes_cores",
              sourceFolder() / "corpora/dump.sh"})
             .status == 0;
}

Core::Core(const Recipe& recipe) : folder_(buildFolder() / "cores" / recipe.name) {
  if (recipe.jdk.isAarch64)
    outputOf(
        {sourceFolder() / "scripts/install-aarch64", recipe.jdk.home.parent_path().filename()});
  outputOf(Strings{sourceFolder() / "corpora/make-core", "--build", buildFolder(), "--jdk",
                   recipe.jdk.home} +
           recipe.toolOptions + Strings{folder_} + recipe.scenarios + Strings{"--"} +
           recipe.jvmOptions);
}

Core Core::deadlocked() {
  return Core(Recipe{"deadlocked", requiredJdk(17), {"Deadlock"}, {"-Dpassword=swordfish"}}.lean());
}

std::string Core::nativeStacks() const {
  // The exit status of eu-stack is no guide: it fails on every stack that goes on into Java code.
  return run({"env", "-u", "DEBUGINFOD_URLS", "eu-stack", "-n", "40", "--core", path()}).out;
}

void Core::discardUnlessFailed() const {
  if (!testing::Test::HasFailure() && std::getenv("JDUMP_KEEP_CORES") == nullptr) discard();
}

Outcome analyze(const Strings& arguments) {
  return run(Strings{buildFolder() / "jdump-analyze"} + arguments);
}

Json validJson(const Strings& arguments, const std::string& schema) {
  Json report = Json::parse(
      outputOf(Strings{buildFolder() / "jdump-analyze"} + arguments + Strings{"--format", "json"}));
  const std::string violation =
      report.violationOf(Json::parse(readFile(sourceFolder() / "docs" / schema)));
  if (!violation.empty()) throw std::runtime_error("the report breaks the schema: " + violation);
  return report;
}

Json jsonReport(const fs::path& core, const Strings& arguments) {
  return validJson(arguments + Strings{core}, "report.schema.json");
}

Json jsonTriage(const Strings& arguments) {
  return validJson(Strings{"triage"} + arguments, "triage.schema.json");
}

std::string sourceLine(const std::string& file, std::string_view landmark, std::string_view text) {
  const Strings lines = linesOf(readFile(sourceFolder() / "corpora" / file));
  bool isPast = false;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    isPast = isPast || lines[i].find(landmark) != std::string::npos;
    if (isPast && lines[i].find(text) != std::string::npos) return std::to_string(i + 1);
  }
  return "not in the source";
}

}  // namespace jdump::test
