// Each figure of the memory command, against the live VM's own.
#include <gmock/gmock.h>
#include <re2/re2.h>

#include <map>

#include "test/support/both_vms.h"
#include "test/support/running_jvm.h"

namespace jdump::test {
namespace {

Json memoryOfCapture(const RunningJvm& jvm) {
  remove(jvm.file("whole.core"));
  return validJson({"memory", jvm.capture("whole.core", {"--whole"})}, "memory.schema.json");
}

double figureOf(const Json& memory, const char* area, const char* key = "used_bytes") {
  return double(memory["areas"].itemWith("kind", area)[key].integer());
}

/// The bytes that are committed, by category.
std::map<std::string, double> trackedByJcmd(const RunningJvm& jvm) {
  const std::string text =
      readFile(jvm.runTool("jcmd.txt", {"jcmd", "PID", "VM.native_memory", "scale=KB"}));
  static const RE2 kCategory(R"(\n- +(\w[^(\n]*) \(reserved=\d+KB, committed=(\d+)KB)");
  static const RE2 kStacks(R"(\(stack: reserved=\d+KB, committed=(\d+)KB)");
  std::map<std::string, double> bytes;
  re2::StringPiece rest(text);
  std::string category;
  for (double kibibytes = 0; RE2::FindAndConsume(&rest, kCategory, &category, &kibibytes);) {
    bytes[category] = 1024 * kibibytes;
  }
  double stacks = 0;
  RE2::PartialMatch(text, kStacks, &stacks);
  bytes.at("Thread") -= 1024 * stacks;
  return bytes;
}

class MemoryFigures : public WithOpenJ9 {};

TEST_P(MemoryFigures, AreThoseOfTheLiveVm) {
  constexpr double kDrift = 128 << 10;
  const bool isHotSpot = GetParam().name.starts_with("jdk");
  RunningJvm jvm(GetParam());
  // The first use of jcmd loads classes and starts a thread.
  if (isHotSpot) trackedByJcmd(jvm);
  jvm.tell("Figures.write");
  const auto tracked = isHotSpot ? trackedByJcmd(jvm) : std::map<std::string, double>();
  const Json memory = memoryOfCapture(jvm);
  const Json beans = Json::parse(readFile(jvm.file("figures.json")));
  const auto live = [&](const char* name) { return double(beans[name].integer()); };

  EXPECT_EQ(memory["problems"].text(), "[]");
  // Threads take the heap in pieces.
  EXPECT_NEAR(figureOf(memory, "java_heap"), live("java_heap"), 2 << 20);
  EXPECT_EQ(figureOf(memory, "java_heap", "limit_bytes"), 80 << 20);
  EXPECT_NEAR(figureOf(memory, "metaspace"), live("metaspace"), kDrift);
  // OpenJ9's bean counts array classes too.
  EXPECT_NEAR(figureOf(memory, "metaspace", "count"), live("classes"),
              isHotSpot ? 3 : live("classes") / 10);
  EXPECT_NEAR(figureOf(memory, "code"), live("code"), kDrift);
  EXPECT_EQ(figureOf(memory, "code", "limit_bytes"), live("code_limit"));
  EXPECT_NEAR(figureOf(memory, "stacks", "count"), live("threads"), 2);
  EXPECT_EQ(figureOf(memory, "direct"), live("direct"));
  EXPECT_EQ(figureOf(memory, "direct", "count"), live("direct_count"));
  EXPECT_EQ(figureOf(memory, "direct", "limit_bytes"), 16 << 20);
  EXPECT_EQ(figureOf(memory, "mapped"), live("mapped"));
  EXPECT_EQ(memory["loaders"]
                .itemWith("class", "scenarios.Holders$PluginLoader")
                .texts({"loaders", "classes"}),
            "800 800");
  if (!isHotSpot) return;

  EXPECT_EQ(figureOf(memory, "metaspace", "limit_bytes"), live("metaspace_limit"));
  std::map<std::string, double> ours;
  for (const Json& each : memory["tracked"].items()) {
    ours[each["category"].text()] = double(each["bytes"].integer());
  }
  for (const auto& [category, bytes] : tracked) {
    // The VM frees its spare chunks every few seconds.
    if (category == "Arena Chunk") continue;
    // From JDK 21 the answer to jcmd is built in a buffer of this size, which it then counts.
    const double ofJcmd = category == "Internal" && GetParam().jdk.release >= 21 ? 1 << 20 : 0;
    EXPECT_NEAR(ours[category], bytes - ofJcmd, bytes / 100 + kDrift) << category;
  }
  for (const auto& [category, bytes] : ours) {
    EXPECT_TRUE(tracked.contains(category) || bytes < kDrift) << category;
  }
}

INSTANTIATE_TEST_SUITE_P(, MemoryFigures,
                         testing::ValuesIn(onBothVms({"figures",
                                                      {},
                                                      {"Holders", "Figures"},
                                                      {"-Xmx80m", "-XX:+UseSerialGC",
                                                       "-XX:NativeMemoryTracking=summary",
                                                       "-XX:MaxDirectMemorySize=16m",
                                                       "-XX:MaxMetaspaceSize=64m", "-Dtable=1"}},
                                                     {8, 11, 17, 21, 25, 26, 27})),
                         kByName);

class JavacoreFigures : public OnBothVms {};

TEST_P(JavacoreFigures, AreThoseOfItsCore) {
  const Json ours = validJson({"memory", core()}, "memory.schema.json");
  const Json theirs = Json::parse(
      analyze({"memory", core().parent_path() / "javacore.txt", "--format", "json"}).out);
  for (const char* area : {"metaspace", "code"}) {
    EXPECT_EQ(figureOf(ours, area), figureOf(theirs, area)) << area;
  }
  for (const char* area : {"java_heap", "code"}) {
    EXPECT_EQ(figureOf(ours, area, "limit_bytes"), figureOf(theirs, area, "limit_bytes")) << area;
  }
  // The core has the heap's use as of the last collection, or what can be reached.
  EXPECT_LE(figureOf(ours, "java_heap"), figureOf(theirs, "java_heap"));
  EXPECT_GT(figureOf(ours, "java_heap"), figureOf(theirs, "java_heap") * 0.8);
  for (const Json& each : theirs["tracked"].items()) {
    const auto bytes = double(each["bytes"].integer());
    // The JIT takes and frees 16 MiB at a time, between the two dumps too.
    if (bytes < (1 << 20) || each["category"].text() == "JIT") continue;
    EXPECT_NEAR(
        double(ours["tracked"].itemWith("category", each["category"].text())["bytes"].integer()),
        bytes, bytes / 10)
        << each["category"].text();
  }
}

INSTANTIATE_TEST_SUITE_P(
    , JavacoreFigures,
    testing::ValuesIn(
        onEveryOpenJ9({{"figures", {}, {"Holders", "Figures"}, {"-Dtable=1"}, {"--no-record"}}})),
    kByName);

class AnyMalloc : public testing::TestWithParam<Recipe> {};

TEST_P(AnyMalloc, HasDirectBuffersCountedOnce) {
  const std::string jemalloc = "/usr/lib/x86_64-linux-gnu/libjemalloc.so.2";
  if (!std::filesystem::exists(jemalloc)) GTEST_SKIP() << "libjemalloc2 is not installed";
  for (const std::string& preloaded : {std::string(), jemalloc}) {
    // The JVM must be the launcher's child.
    RunningJvm jvm(GetParam(), {"sh", "-c", R"(LD_PRELOAD=$0 "$@"; exit)", preloaded});
    const Json before = memoryOfCapture(jvm);
    jvm.tell("Figures.addBuffers");
    const Json after = memoryOfCapture(jvm);
    EXPECT_EQ(after["problems"].text(), "[]");
    EXPECT_NEAR(figureOf(after, "direct"), 32 << 20, 1 << 16);
    EXPECT_NEAR(figureOf(after, "other"), figureOf(before, "other"), 2 << 20) << preloaded;
    EXPECT_NEAR(figureOf(after, "malloc"), figureOf(before, "malloc"), 2 << 20) << preloaded;
  }
}

// A compiler that is at work during one of the captures has megabytes in malloc.
INSTANTIATE_TEST_SUITE_P(
    , AnyMalloc,
    testing::ValuesIn(
        onEveryJdk({"buffers", {}, {"Figures"}, {"-Dtable=1", "-XX:+UseSerialGC", "-Xint"}})),
    kByName);

}  // namespace
}  // namespace jdump::test
