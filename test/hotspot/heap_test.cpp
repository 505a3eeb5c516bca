#include <fmt/format.h>
#include <gmock/gmock.h>

#include <re2/re2.h>

#include "jdump/result.h"
#include "test/support/both_vms.h"
#include "test/support/core_file.h"
#include "test/support/crashes.h"
#include "test/support/slim.h"

namespace jdump::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Counts = std::map<std::string, std::string>;

bool isOfInventory(const std::string& type) {
  return type.find("Inventory$") != std::string::npos && type.find("Lambda") == std::string::npos;
}

Counts countsIn(const Json& histogram, std::initializer_list<std::string_view> keys) {
  Counts counts;
  for (const Json& row : histogram["classes"].items()) {
    if (isOfInventory(row["class"].text())) counts[row["class"].text()] = row.texts(keys);
  }
  return counts;
}

std::vector<Recipe> heapsToCount() {
  const std::vector<std::tuple<int, std::string, Strings>> settings{
      {8, "parallel", {"-XX:+UseParallelGC"}},
      {8, "g1", {"-XX:+UseG1GC"}},
      {8, "cms", {"-XX:+UseConcMarkSweepGC"}},
      {11, "g1", {"-XX:+UseG1GC"}},
      {17,
       "serial_wide",
       {"-XX:+UseSerialGC", "-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers"}},
      {17, "shenandoah", {"-XX:+UseShenandoahGC"}},
      {21, "parallel_aligned", {"-XX:+UseParallelGC", "-XX:ObjectAlignmentInBytes=64"}},
      {25, "g1_compact", {"-XX:+UseG1GC", "-XX:+UseCompactObjectHeaders"}},
      {25, "zgc", {"-XX:+UseZGC"}},
      {26, "parallel", {"-XX:+UseParallelGC"}},
      {26, "g1", {"-XX:+UseG1GC"}},
      {27, "serial_full_headers", {"-XX:+UseSerialGC", "-XX:-UseCompactObjectHeaders"}},
      {27, "parallel", {"-XX:+UseParallelGC"}},
      {27, "g1", {"-XX:+UseG1GC"}},
      {27, "shenandoah", {"-XX:+UseShenandoahGC"}},
      {27, "zgc", {"-XX:+UseZGC"}}};
  std::vector<Recipe> recipes;
  for (const auto& [release, name, options] : settings) {
    if (const auto jdk = findJdk(release))
      recipes.push_back({fmt::format("jdk{}_inventory_{}", release, name),
                         *jdk,
                         {"Inventory"},
                         options,
                         {"--no-record", "--histogram"}});
  }
  return recipes;
}

class LiveHeap : public OnBothVms {
 protected:
  std::string jcmd() { return readFile(core().parent_path() / "jcmd.txt"); }

  std::int64_t counter(const std::string& name) {
    std::int64_t value = 0;
    RE2::PartialMatch(jcmd(), "\n" + RE2::QuoteMeta(name) + R"(=(\d+))", &value);
    return value;
  }

  void expectCollectionsEqualCounters(const Json& collections) {
    std::int64_t count = 0;
    std::int64_t liveCount = 0;
    for (const Json& each : collections.items()) {
      count += each["count"].integer();
    }
    for (const char index : {'0', '1', '2'}) {
      liveCount += counter(fmt::format("sun.gc.collector.{}.invocations", index));
    }
    EXPECT_EQ(count, liveCount);
    const std::int64_t liveMillis = counter("sun.gc.collector.1.time") / 1'000'000;
    EXPECT_NEAR(double(collections.itemWith("full", "true")["time_ms"].integer()),
                double(liveMillis), 20);
  }
};

TEST_P(LiveHeap, HasTheHistogramAndCountersOfJcmd) {
  Counts live;
  for (const std::string& line : linesOf(jcmd())) {
    std::string instances;
    std::string bytes;
    std::string type;
    if (RE2::PartialMatch(line, R"(^ *\d+: +(\d+) +(\d+) +(\S+))", &instances, &bytes, &type) &&
        isOfInventory(type))
      live[type] = fmt::format("{} {}", instances, bytes);
  }
  EXPECT_EQ(live.size(), 5U);
  const Json histogram = validJson({"histogram", core()}, "heap.schema.json");
  EXPECT_EQ(countsIn(histogram, {"instances", "bytes"}), live);
  const bool canBeWalked = !RE2::PartialMatch(GetParam().name, "cms|shenandoah|zgc");
  EXPECT_EQ(histogram.texts({"scope", "skipped_bytes"}), canBeWalked ? "all 0" : "reachable 0");
  EXPECT_EQ(histogram["problems"].text().find("cannot be walked") == std::string::npos,
            canBeWalked);

  // Only the counters, which JDK 8 does not have dumped, would give the use of CMS.
  const Json health = jsonReport(core(), {"info"})["health"];
  ASSERT_EQ(health["heap"].isNull(), GetParam().name.ends_with("cms"));
  if (health["heap"].isNull()) return;
  EXPECT_EQ(health["heap"]["max_bytes"].integer(), 96 << 20);
  EXPECT_THAT(health["heap"]["used_bytes"].integer(),
              AllOf(testing::Gt(2'400'000), testing::Lt(32 << 20)));
  if (canBeWalked) expectCollectionsEqualCounters(health["collections"]);
  // JDK 25 has no clock among its counters.
  const int release = GetParam().jdk.release;
  EXPECT_EQ(health["uptime_ms"].isNull(), release == 8 || release >= 25);
  if (release == 8) return;
  const std::string start = std::to_string(counter("sun.rt.createVmBeginTime") / 1000);
  EXPECT_EQ(health["start_time"].text() + "\n",
            run({"date", "-u", "+%FT%TZ", "-d", "@" + start}).out);
  if (release >= 25) return;
  EXPECT_THAT(health["uptime_ms"].integer() - counter("sun.os.hrt.ticks") / 1'000'000,
              AllOf(testing::Ge(0), testing::Lt(30'000)));
}

INSTANTIATE_TEST_SUITE_P(, LiveHeap, testing::ValuesIn(heapsToCount()), kByName);

class Filler : public OnBothVms {};

TEST_P(Filler, IsNotCountedAsTheProgramsArrays) {
  const Json histogram = validJson({"histogram", core()}, "heap.schema.json");
  EXPECT_THAT(histogram["classes"].itemWith("class", "[I")["bytes"].integer(),
              AllOf(testing::Ge(1000 * 4016), testing::Lt(5'000'000)));
  EXPECT_GT(histogram["filler_bytes"].integer(), 40 * 500'000);
}

/// Filler is a plain int[] in the first release, and has a class of its own in the second.
std::vector<Recipe> heapsWithGaps() {
  std::vector<Recipe> recipes;
  for (const int release : {17, 25}) {
    if (const auto jdk = findJdk(release))
      recipes.push_back({fmt::format("jdk{}_gaps", release),
                         *jdk,
                         {"Gaps"},
                         {"-XX:+UseSerialGC", "-Xms96m", "-Xmn64m", "-XX:TLABSize=512k"},
                         {"--no-record"}});
  }
  return recipes;
}

INSTANTIATE_TEST_SUITE_P(, Filler, testing::ValuesIn(heapsWithGaps()), kByName);

class Objects : public OnBothVms {};

TEST_P(Objects, HaveTheNumbersAndFieldsThatTheScenarioGave) {
  const Json histogram = validJson({"histogram", core()}, "heap.schema.json");
  EXPECT_EQ(histogram["problems"].text(), "[]");
  EXPECT_EQ(countsIn(histogram, {"instances"}), (Counts{{"[Lscenarios.Inventory$Crate;", "1"},
                                                        {"[Lscenarios.Inventory$Item;", "1"},
                                                        {"scenarios.Inventory$Crate", "1234"},
                                                        {"scenarios.Inventory$Item", "1234"},
                                                        {"scenarios.Inventory$Sample", "1"}}));

  const std::string sample =
      jsonReport(core())["threads"].itemWith("name", "keeper")["blocking_object"]["address"].text();
  std::string text = analyze({"inspect", core(), sample}).out;
  RE2::GlobalReplace(&text, " 0x[0-9a-f]+", " @");
  EXPECT_EQ(text, R"(scenarios.Inventory$Sample @
  int Inventory$Item.shared = 1
  int shared = 2
  boolean flag = true
  byte small = -3
  short medium = -300
  char letter = 'é'
  long large = -9000000001
  float ratio = 0.5
  double precise = -2.25
  java.lang.String text = "grüße\u001b[0m 🙂" @
  java.lang.Object nothing = null
  scenarios.Inventory$Sample self = scenarios.Inventory$Sample @
  java.lang.Class type = scenarios.Inventory$Sample.class @
  short[] numbers = short[] @
  java.lang.Object[] things = java.lang.Object[] @
)");
  EXPECT_THAT(
      analyze({"inspect", core(), sample, "--depth", "2", "--elements", "2"}).out,
      AllOf(HasSubstr(", 30 elements\n    [0] = 0\n    [1] = -1\n    ... and 28 more\n"),
            HasSubstr(
                "\n    static int made = 42\n    static java.lang.String label = \"samples\"")));
  const Json things =
      validJson({"inspect", core(), sample, "--depth", "4"}, "heap.schema.json")["object"]["fields"]
          .itemWith("name", "things")["object"]["fields"];
  EXPECT_EQ(things.items()
                .at(2)["object"]["fields"]
                .items()
                .at(0)["object"]["fields"]
                .items()
                .at(0)
                .texts({"type", "value"}),
            "int 7");
  EXPECT_THAT(analyze({core()}).out + analyze({core(), "--format", "json"}).out,
              testing::Not(HasSubstr("9000000001")));
}

INSTANTIATE_TEST_SUITE_P(, Objects, testing::ValuesIn(onBothVms({"inventory", {}, {"Inventory"}})),
                         kByName);

TEST(Inspect, KnowsEveryAddressThatAReportPrints) {
  const Core core(
      Recipe{"jdk17_addresses", requiredJdk(17), {"Deadlock", "NativeLocks"}, {}, {"--no-record"}}
          .lean());
  std::set<std::string> addresses;
  for (const std::string format : {"text", "jstack"}) {
    const std::string report = analyze({"deadlocks", core.path(), "--format", format}).out;
    re2::StringPiece rest(report);
    for (std::string address;
         RE2::FindAndConsume(&rest, "[ =<]0x0*([1-9a-f][0-9a-f]{7,})", &address);) {
      addresses.insert(address);
    }
  }
  const Json thread = jsonReport(core.path(), {"--mixed"})["threads"].itemWith("name", "transfer");
  const Json interpreted =
      jsonReport(core.path())["threads"].itemWith("name", "transfer")["frames"].items().at(0);
  for (const Json& address :
       {thread["jni_env"], thread["object"], thread["stack_sections"].items().at(0)["base"],
        thread["frames"].items().at(0)["pc"], interpreted["pc"]}) {
    addresses.insert(address.text());
  }
  std::set<std::string> kinds;
  for (const std::string& address : addresses) {
    const Json found = validJson({"inspect", core.path(), address}, "heap.schema.json");
    EXPECT_EQ(found["problems"].text(), "[]") << address;
    kinds.insert(found["object"].isNull() ? found["landmarks"].items().at(0)["kind"].text()
                                          : "object");
  }
  EXPECT_THAT(kinds, testing::ElementsAre("code", "jni_env", "monitor", "mutex", "object", "stack",
                                          "vm_thread"));
  core.discardUnlessFailed();
}

TEST(DamagedHeap, CostsARegionAndSaysSo) {
  const Core core(
      Recipe{"damaged_heap", requiredJdk(17), {"Inventory"}, {"-XX:+UseG1GC"}, {"--no-record"}}
          .lean());
  const Json keeper = jsonReport(core.path())["threads"].itemWith("name", "keeper");
  const Json sample = validJson(
      {"inspect", core.path(), keeper["blocking_object"]["address"].text()}, "heap.schema.json");
  const Address array = std::stoull(
      sample["object"]["fields"].itemWith("name", "numbers")["object"]["address"].text(), nullptr,
      16);
  // Its length follows a header of twelve bytes.
  overwriteMemory(core.path(), array + 12, "\x01\x01\x01\x31");
  const Json histogram = validJson({"histogram", core.path()}, "heap.schema.json");
  EXPECT_THAT(histogram["skipped_bytes"].integer(), AllOf(testing::Gt(0), testing::Le(1 << 20)));
  EXPECT_THAT(histogram["problems"].text(), HasSubstr("too large for its place"));
  EXPECT_EQ(histogram["classes"].items().at(0)["class"].text(), "[Lscenarios.Inventory$Item;");
  core.discard();
}

TEST(Inspect, SaysWhyItCannot) {
  const auto core = Core::deadlocked().path();
  const auto object =
      std::stoull(jsonReport(core)["threads"].items().at(0)["object"].text(), nullptr, 16);
  EXPECT_THAT(analyze({"inspect", core, fmt::format("<{:#018x}>", object)}).out,
              testing::StartsWith("java.lang.Thread 0x"));
  EXPECT_THAT(analyze({"inspect", core, fmt::format("{:x}", object + 4)}).out,
              HasSubstr("there is no object at"));
  const ScratchFolder folder;
  const std::vector<std::tuple<Strings, int, std::string>> refusals{
      {{"inspect", core, "0x10"}, 3, "is not mapped"},
      {{"inspect", core, "0xledger"}, 2, "not an address in hex"},
      {{"inspect", core, "ledger"}, 3, "no loaded class is named"},
      {{"inspect", core}, 2, "name a core and an address"},
      {{"inspect", core, "0x10", "--depth", "0"}, 2, "from 1 to 100"},
      {{"histogram", core, "--depth", "2"}, 2, "is not for histogram, but for inspect"},
      {{"histogram", core, "--format", "jstack"}, 2, "choose from json, text"},
      {{"histogram", makeSlim(core, folder / "slim")},
       3,
       "the heap was not dumped into the slim core"}};
  for (const auto& [arguments, status, message] : refusals) {
    const Outcome outcome = analyze(arguments);
    EXPECT_EQ(outcome.status, status) << message;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(WithCrashes, OneOutOfHeapHasAHistogram) {
  EXPECT_THAT(analyze({"histogram", Core(crashRecipe("oom")).path()}).out,
              AllOf(HasSubstr("  java.lang.String\n"), HasSubstr("  byte[]\n")));
}

TEST_F(WithCrashes, OnlyTheKernelRecordsCpuTime) {
  for (const std::string dumper : {"kernel", "gcore"}) {
    const Core core(Recipe{
        "cpu_" + dumper,
        requiredJdk(17),
        {"Lingering"},
        {},
        {"--no-record", "--dumper", dumper, "--then", "keep-allocating", "--delay",
         "500"}}.lean());
    const Json report = jsonReport(core.path());
    const auto millis = [&](const char* name) {
      return report["threads"].itemWith("name", name)["cpu_ms"];
    };
    EXPECT_EQ(report["image"]["cpu_ms"].isNull(), dumper == "gcore");
    EXPECT_EQ(millis("collector").isNull(), dumper == "gcore");
    if (dumper == "kernel") {
      EXPECT_LT(millis("daemon").integer(), millis("collector").integer());
      EXPECT_LT(millis("collector").integer(), report["image"]["cpu_ms"].integer());
    }
    core.discardUnlessFailed();
  }
}

}  // namespace
}  // namespace jdump::test
