// The heap graph, against sizes that are known and against VisualVM's heap library.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "test/support/both_vms.h"
#include "test/support/core_file.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;

Json instancesIn(const std::filesystem::path& core, const std::string& glob) {
  return validJson({"objects", core, glob, "--top", "10000"}, "memory.schema.json");
}

std::vector<Recipe> everyCollectorAndLayout() {
  const std::vector<std::tuple<int, std::string, Strings>> settings{
      {8, "parallel", {"-XX:+UseParallelGC"}},
      {8, "cms", {"-XX:+UseConcMarkSweepGC"}},
      {8, "g1_based", {"-XX:+UseG1GC", "-XX:HeapBaseMinAddress=40g"}},
      {11, "epsilon", {"-XX:+UseEpsilonGC"}},
      {11, "zgc", {"-XX:+UseZGC"}},
      {17,
       "serial_wide",
       {"-XX:+UseSerialGC", "-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers"}},
      {17, "shenandoah", {"-XX:+UseShenandoahGC"}},
      {17, "zgc", {"-XX:+UseZGC"}},
      {21, "parallel_aligned", {"-XX:+UseParallelGC", "-XX:ObjectAlignmentInBytes=64"}},
      {21, "generational_zgc", {"-XX:+UseZGC", "-XX:+ZGenerational"}},
      {25, "g1_compact", {"-XX:+UseG1GC", "-XX:+UseCompactObjectHeaders", "-Dchain=1000000"}},
      {25,
       "generational_shenandoah",
       {"-XX:+UseShenandoahGC", "-XX:ShenandoahGCMode=generational"}},
      {25, "zgc", {"-XX:+UseZGC"}},
      {26, "g1", {"-XX:+UseG1GC"}},
      {27, "parallel", {"-XX:+UseParallelGC"}},
      {27, "shenandoah", {"-XX:+UseShenandoahGC"}},
      {27, "zgc", {"-XX:+UseZGC"}}};
  std::vector<Recipe> recipes;
  for (const auto& [release, name, options] : settings) {
    if (const auto jdk = findJdk(release))
      recipes.push_back({fmt::format("jdk{}_shapes_{}", release, name),
                         *jdk,
                         {"Shapes"},
                         options,
                         {"--no-record"}});
  }
  std::vector<Recipe> policies{
      {"shapes_wide", {}, {"Shapes"}, {"-Xnocompressedrefs", "-Xint"}, {"--no-record"}}};
  for (const std::string policy : {"gencon", "optthruput", "balanced", "metronome"}) {
    policies.push_back(
        {"shapes_" + policy, {}, {"Shapes"}, {"-Xgcpolicy:" + policy}, {"--no-record"}});
  }
  std::ranges::move(onEveryOpenJ9(policies), std::back_inserter(recipes));
  return recipes;
}

class RetainedSizes : public OnBothVms {};

TEST_P(RetainedSizes, AreThoseThatTheScenarioBuilt) {
  const bool hasLongChain = GetParam().name.ends_with("compact");
  Strings expected{"Chain " + std::string(hasLongChain ? "1000000" : "2000") + " static_field",
                   "Tree 1023 static_field",
                   "Ring 500 static_field",
                   "Diamond 103 static_field",
                   "Frozen 51 local",
                   "Global 41 jni_handle",
                   "Local 31 local",
                   "Sharer 11 static_field",
                   "Sharer 11 static_field"};
  if (GetParam().jdk.release < 21) std::erase(expected, "Frozen 51 local");
  const Json found =
      instancesIn(core(), "scenarios.Shapes$@(Chain|Tree|Ring|Diamond|Frozen|Global|Local|Sharer)");
  Strings sizes;
  for (const Json& each : found["objects"].items()) {
    const std::string name = each["class"].text();
    sizes.push_back(fmt::format(
        "{} {} {}", name.substr(name.find('$') + 1),
        double(each["retained_bytes"].integer()) / double(each["shallow_bytes"].integer()),
        each["path"].items().at(0)["via"].text()));
  }
  EXPECT_EQ(sizes, expected);
  EXPECT_EQ(found["problems"].text(), "[]");
  // Three arrays of 100,001 longs, which some collectors keep apart from their headers.
  EXPECT_NEAR(
      double(instancesIn(core(), "Catalog")["objects"].items().at(0)["retained_bytes"].integer()),
      2'400'200, 200);
}

INSTANTIATE_TEST_SUITE_P(, RetainedSizes, testing::ValuesIn(everyCollectorAndLayout()), kByName);
INSTANTIATE_TEST_SUITE_P(
    Aarch64, RetainedSizes,
    testing::ValuesIn(onAarch64({"shapes", {}, {"Shapes"}, {}, {"--no-record"}}, {11, 25})),
    kByName);

class VisualVm : public OnBothVms {
 protected:
  /// The lines of corpora/frameworks/HeapOracle.java, sorted, for the sizes or else for the roots.
  static std::pair<Strings, Strings> sizesAndRootsIn(const std::filesystem::path& hprof) {
    const Outcome outcome =
        run({requiredJdk(17).home / "bin/java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
             "-cp", buildFolder() / "corpora/frameworks.jar", "scenarios.HeapOracle", hprof,
             R"(scenarios\.Shapes\$(Tangle|Catalog|Chain|Tree|Ring|Diamond|Global|Local|Sharer))"});
    if (outcome.status != 0) throw std::runtime_error(outcome.err);
    Strings sizes;
    Strings roots;
    for (const std::string& line : linesOf(outcome.out)) {
      (line.starts_with("root ") ? roots : sizes).push_back(line);
    }
    std::ranges::sort(sizes);
    std::ranges::sort(roots);
    return {sizes, roots};
  }
};

TEST_P(VisualVm, HasOurSizesForTheLiveDumpAndForOurs) {
  const auto ourSizesIn = [](const std::filesystem::path& dump) {
    Strings sizes;
    for (const Json& each :
         instancesIn(
             dump, "scenarios.Shapes$@(Tangle|Catalog|Chain|Tree|Ring|Diamond|Global|Local|Sharer)")
             ["objects"]
                 .items()) {
      sizes.push_back(each.texts({"class", "shallow_bytes", "retained_bytes"}));
    }
    std::ranges::sort(sizes);
    return sizes;
  };
  const Strings ours = ourSizesIn(core());
  EXPECT_EQ(ours.size(), 2013U);
  const ScratchFolder folder;
  const std::filesystem::path live =
      copyOf(core().parent_path() / "live.hprof", folder / "live.hprof");
  const Strings theirs = sizesAndRootsIn(live).first;
  EXPECT_EQ(ours, theirs);
  EXPECT_EQ(ourSizesIn(live), theirs);

  const Outcome written = analyze({"hprof", core(), "-o", folder / "ours.hprof"});
  EXPECT_EQ(written.err, "");
  const auto [sizes, roots] = sizesAndRootsIn(folder / "ours.hprof");
  EXPECT_EQ(sizes, ours);
  EXPECT_THAT(roots,
              testing::ElementsAre(
                  "root scenarios.Shapes$Global JNI global",
                  "root scenarios.Shapes$Local Java frame java.lang.Thread "
                  "scenarios.Shapes.hold(Shapes.java:" +
                      sourceLine("scenarios/Shapes.java", "void hold", "parkForever") + ")"));
  EXPECT_TRUE(analyze({"hprof", core(), "-o", "-"}).out == readFile(folder / "ours.hprof"));
}

std::vector<Recipe> withHeapDump() {
  // An HPROF file has no sizes, and the library takes every header to be a full one.
  const Strings fullHeaders{"-XX:+IgnoreUnrecognizedVMOptions", "-XX:-UseCompactObjectHeaders"};
  std::vector<Recipe> recipes =
      onBothVms({"heap_dump", {}, {"Shapes"}, fullHeaders, {"--heap-dump"}});
  std::erase_if(recipes, [](const Recipe& each) { return !each.name.starts_with("jdk"); });
  return recipes;
}

INSTANTIATE_TEST_SUITE_P(, VisualVm, testing::ValuesIn(withHeapDump()), kByName);

TEST(HeapCommands, SayWhyTheyCannot) {
  const auto core = Core::deadlocked().path();
  const std::vector<std::tuple<Strings, int, std::string>> refusals{
      {{"objects", core}, 2, "name a core and a class"},
      {{"objects", core, "NoSuchClass"}, 3, "no loaded class is named 'NoSuchClass'"},
      {{"memory", core, "--top", "3"}, 2, "--top is not for memory, but for objects"},
      {{"memory", core, "--heap", "never"}, 2, "--heap is not for memory"},
      {{core, "--heap", "allways"}, 2, "did you mean 'always'"},
      {{"hprof", core}, 2, "name the HPROF file with -o"},
      {{"hprof", core, "-o", core}, 2, "names the core dump itself"},
      {{"hprof", core, "-o", "/dev/full"}, 3, "No space left"}};
  for (const auto& [arguments, status, message] : refusals) {
    const Outcome outcome = analyze(arguments);
    EXPECT_EQ(outcome.status, status) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

}  // namespace
}  // namespace jdump::test
