#include <gmock/gmock.h>
#include <re2/re2.h>

#include "test/support/both_vms.h"
#include "test/support/browser.h"

namespace jdump::test {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;

Recipe holdersRecipe() {
  return {"holders",
          {},
          {"Holders"},
          {"-XX:NativeMemoryTracking=summary", "-XX:MaxDirectMemorySize=16m"}};
}

class Holders : public OnBothVms {};

TEST_P(Holders, OfEachKindOfLeakAreNamed) {
  const Json memory = validJson({"memory", core()}, "memory.schema.json");
  EXPECT_EQ(memory["problems"].text(), "[]");
  Strings holders;
  for (const Json& holder : memory["holders"].items()) {
    if (holder["retained_bytes"].integer() > 1'500'000)
      holders.push_back(holder.texts({"name", "class"}));
  }
  EXPECT_THAT(holders, testing::ElementsAre(
                           "Holders.SESSIONS java.util.concurrent.ConcurrentHashMap",
                           "the thread-local Holders.PAGES java.util.ArrayList",
                           "Holders.UPLOADS java.util.concurrent.LinkedBlockingQueue",
                           "Holders.PLUGINS java.util.ArrayList",
                           "the variable rows of Holders.importRows java.util.ArrayList",
                           testing::StartsWith("the backlog of finalize() for Holders$Handle"),
                           "a JNI handle to long[][] [J"));
  EXPECT_THAT(analyze({"memory", core()}).out,
              AllOf(HasSubstr("  static Holders.SESSIONS → ConcurrentHashMap of 6,000 entries → "
                              "Holders$Session.cart → byte[]\n"),
                    ContainsRegex("  thread-local Holders.PAGES of 10 threads .browser-\\*. → 10 × "
                                  "ArrayList of 2,500 entries in all → char"),
                    HasSubstr("  300 classes of 300 × scenarios.Holders$PluginLoader\n")));
  EXPECT_NEAR(double(memory["reachable"]["soft_bytes"].integer()), 2'200'000, 300'000);
  EXPECT_EQ(memory["class_holders"].items().at(0).texts({"name", "classes"}),
            "Holders.PLUGINS 300");
  EXPECT_EQ(memory["direct_holders"].items().at(0).texts({"name", "buffer_bytes"}),
            "Holders.FRAMES 2097152");
  EXPECT_EQ(memory["mapped_holders"].items().at(0).texts({"name", "buffer_bytes"}),
            "Holders.index 524288");
  EXPECT_EQ(memory["areas"].itemWith("kind", "direct").texts({"limit_bytes", "estimate"}),
            "16777216 false");
  EXPECT_THAT(memory["areas"].itemWith("kind", "stacks")["count"].integer(),
              AllOf(testing::Gt(12), testing::Lt(60)));
  EXPECT_GT(memory["tracked"].items().size(), 5U);

  const Json histogram = validJson({"histogram", core()}, "heap.schema.json");
  std::set<std::string> loaders;
  for (const Json& row : histogram["classes"].items()) {
    if (row["class"].text() == "scenarios.Holders$Plugin")
      loaders.insert(row["loader"]["address"].text());
  }
  EXPECT_EQ(loaders.size(), 300U);
  EXPECT_TRUE(
      histogram["classes"].itemWith("class", "scenarios.Holders$Session")["loader"].isNull());
  // The heap has room, so the report does not look.
  const Json report = jsonReport(core());
  EXPECT_TRUE(report["memory"].isNull());
  EXPECT_THAT(report["findings"].text(), testing::Not(HasSubstr("memory")));
}

INSTANTIATE_TEST_SUITE_P(, Holders, testing::ValuesIn(onBothVms(holdersRecipe())), kByName);

class TrackedMemory : public OnBothVms {};

TEST_P(TrackedMemory, IsWhatJcmdSaid) {
  const std::string live = readFile(core().parent_path() / "jcmd.txt");
  const Json memory = validJson({"memory", core()}, "memory.schema.json");
  const auto liveBytes = [&](const std::string& category) {
    double kibibytes = 0;
    RE2::PartialMatch(live, "- +" + category + R"( \(reserved=\d+KB, committed=(\d+)KB)",
                      &kibibytes);
    return 1024 * kibibytes;
  };
  for (const std::string category : {"Java Heap", "Class", "Code", "Symbol"}) {
    const auto ours = double(memory["tracked"].itemWith("category", category)["bytes"].integer());
    EXPECT_NEAR(ours, liveBytes(category), ours / 20) << category;
  }
  const auto bytesOf = [&](const char* area) {
    return double(memory["areas"].itemWith("kind", area)["used_bytes"].integer());
  };
  // These categories have some of the VM's own records too.
  EXPECT_NEAR(bytesOf("code"), liveBytes("Code"), liveBytes("Code") / 5);
  const double classes = liveBytes("Class") + liveBytes("Metaspace");
  EXPECT_THAT(bytesOf("metaspace"), AllOf(testing::Le(classes), testing::Gt(classes / 3)));
}

INSTANTIATE_TEST_SUITE_P(, TrackedMemory,
                         testing::ValuesIn(onEveryJdk(Recipe{
                             "tracked",
                             {},
                             {"Holders"},
                             {"-XX:NativeMemoryTracking=summary", "-XX:+UseSerialGC"},
                             {"--no-record",
                              "--heap-dump"}}.lean())),
                         kByName);

TEST(MemoryPage, DrawsTheHoldersAndOpensTheirTrees) {
  Recipe recipe = holdersRecipe().lean().with({"--no-record"});
  recipe.jdk = requiredJdk(17);
  const Core core(recipe);
  const ScratchFolder folder;
  ASSERT_EQ(
      analyze({core.path(), "--heap", "always", "--format", "html", "-o", folder / "page.html"})
          .status,
      0);
  Browser browser;
  browser.open(folder / "page.html");
  EXPECT_THAT(browser.evaluate("$('.map > div').innerText"),
              AllOf(testing::StartsWith("Holders.SESSIONS, 6."),
                    HasSubstr("byte[] in Holders$Session.cart")));
  const double share =
      std::stod(browser.evaluate("$('.map > div').offsetWidth / $('.map').offsetWidth"));
  const Json memory = jsonReport(core.path(), {"--heap", "always"})["memory"];
  EXPECT_NEAR(share,
              double(memory["holders"].items().at(0)["retained_bytes"].integer()) /
                  double(memory["reachable"]["live_bytes"].integer()),
              0.01);
  EXPECT_THAT(browser.evaluate("$('#holder-1').innerText"),
              testing::Not(HasSubstr("2,500 × char[]")));
  browser.click("#holder-1 > summary");
  EXPECT_THAT(browser.evaluate("$('#holder-1').innerText"), HasSubstr("2,500 × char[]"));
  core.discardUnlessFailed();
}

}  // namespace
}  // namespace jdump::test
