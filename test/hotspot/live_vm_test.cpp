// The support matrix: every release, collector and layout against what the live VM said.
#include "test/support/live_vm.h"

#include <gtest/gtest.h>

namespace jdump::test {
namespace {

struct Setting {
  std::string name;
  /// The oldest and the newest release that has it.
  std::vector<int> releases;
  Strings options;
  /// Evidence that the setting took effect.
  std::string collector = {};
  std::uint64_t lowestObject = 0;
};

const std::vector<Setting>& settings() {
  constexpr std::uint64_t kGiB = 1ULL << 30;
  static const std::vector<Setting> kSettings{
      {"serial", {8, 25, 27}, {"-XX:+UseSerialGC"}, "Serial"},
      {"parallel", {8, 25, 27}, {"-XX:+UseParallelGC"}, "Parallel"},
      {"cms", {8, 11}, {"-XX:+UseConcMarkSweepGC"}, "CMS"},
      {"g1", {8, 25, 27}, {"-XX:+UseG1GC"}, "G1"},
      {"epsilon", {11, 25, 27}, {"-XX:+UseEpsilonGC", "-Xmx256m"}, "Epsilon"},
      {"shenandoah", {17, 25, 27}, {"-XX:+UseShenandoahGC"}, "Shenandoah"},
      {"generational_shenandoah",
       {25, 27},
       {"-XX:+UseShenandoahGC", "-XX:ShenandoahGCMode=generational"},
       "Shenandoah"},
      {"zgc", {11, 17, 21}, {"-XX:+UseZGC"}, "ZGC"},
      {"generational_zgc", {21}, {"-XX:+UseZGC", "-XX:+ZGenerational"}, "Generational ZGC"},
      {"generational_zgc", {25, 26, 27}, {"-XX:+UseZGC"}, "Generational ZGC"},
      {"shifted_references", {8, 25, 27}, {"-XX:HeapBaseMinAddress=8g"}, "", 8 * kGiB},
      {"based_references", {8, 25}, {"-XX:HeapBaseMinAddress=40g"}, "", 40 * kGiB},
      {"full_references", {8, 25, 27}, {"-XX:-UseCompressedOops"}, "", 32 * kGiB},
      {"full_class_pointers", {8, 25}, {"-XX:-UseCompressedClassPointers"}},
      {"alignment_64",
       {8, 25},
       {"-XX:ObjectAlignmentInBytes=64", "-XX:HeapBaseMinAddress=40g"},
       "",
       40 * kGiB},
      {"compact_headers", {25}, {"-XX:+UseCompactObjectHeaders"}},
      {"full_headers", {27}, {"-XX:-UseCompactObjectHeaders"}},
      {"biased_locks", {8, 17}, {"-XX:+UseBiasedLocking", "-XX:BiasedLockingStartupDelay=0"}},
      {"stack_locks", {8}, {"-XX:-UseBiasedLocking"}},
      {"stack_locks", {25}, {"-XX:LockingMode=1"}},
      {"lightweight_locks", {21, 25}, {"-XX:LockingMode=2"}},
      {"monitor_table", {25}, {"-XX:+UseObjectMonitorTable"}},
      {"wide_strings", {11, 25, 27}, {"-XX:-CompactStrings"}},
      {"no_cds", {8, 25, 27}, {"-Xshare:off"}},
      {"cds", {25}, {"-Xshare:on"}},
  };
  return kSettings;
}

struct Case : Recipe {
  Setting setting = {};
};

std::vector<Case> cases() {
  std::vector<Case> all;
  for (const Jdk& jdk : allJdks()) {
    for (const std::string dumper : {"kernel", "gcore"}) {
      if (dumper == "kernel" ? !kernelWritesCores() : !jdk.suitsGcore()) continue;
      const Recipe plain =
          Recipe{jdk.label + "_" + dumper, jdk, restingScenarios()}.with({"--dumper", dumper});
      all.push_back({plain});
      if (jdk.release != 17 && jdk.release != 25 && dumper == "gcore") continue;
      Recipe interpreted = plain.lean();
      interpreted.name += "_xint";
      interpreted.jvmOptions.emplace_back("-Xint");
      all.push_back({interpreted});
    }
  }
  for (const Setting& setting : settings()) {
    for (const int release : setting.releases) {
      const auto jdk = findJdk(release);
      if (!jdk) continue;
      all.push_back(
          {Recipe{jdk->label + "_" + setting.name, *jdk, restingScenarios(), setting.options}
               .lean(),
           setting});
    }
  }
  return all;
}

std::set<std::string> idsInCycles(const Json& report) {
  std::set<std::string> ids;
  for (const Json& finding : report["findings"].items()) {
    if (finding["kind"].text() == "abandoned") continue;
    for (const Json& id : finding["threads"].items()) {
      ids.insert(id.text());
    }
  }
  return ids;
}

/// The VM lists some of the threads behind a cycle too.
void expectVmAgreesOnCycles(const Json& report, const Json& live) {
  std::set<std::string> unconfirmed = idsInCycles(report);
  for (const Json& id : live["deadlocked"].items()) {
    unconfirmed.erase(id.text());
  }
  EXPECT_EQ(unconfirmed, std::set<std::string>());
}

class LiveVm : public testing::TestWithParam<Case> {};

TEST_P(LiveVm, IsWhatTheCoreShows) {
  const Case& param = GetParam();
  const Core core(param);
  const Json report = jsonReport(core.path());
  expectThreadsEqualLive(report, core.live());
  expectJstackEqualsLive(core, param.jdk.release, Addresses::Same);
  EXPECT_EQ(findingsOf(report), restingFindings());
  expectVmAgreesOnCycles(report, core.live());
  EXPECT_EQ(report["problems"].text(), "[]");
  EXPECT_EQ(report["runtime"]["version"].text(), core.live()["java_version"].text());

  if (!param.setting.collector.empty()) {
    EXPECT_EQ(report["runtime"]["collector"].text(), param.setting.collector);
  }
  const std::string object = report["threads"].itemWith("name", "transfer")["object"].text();
  EXPECT_GE(std::stoull(object, nullptr, 16), param.setting.lowestObject);
  if (!param.setting.name.empty()) core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(, LiveVm, testing::ValuesIn(cases()), kByName);

std::vector<Case> aarch64Cases() {
  const std::vector<Setting> emulated{
      {"default", {8, 11, 17, 21, 27}, {}},
      {"xint", {11, 25}, {"-Xint"}},
      {"g1", {17}, {"-XX:+UseG1GC"}, "G1"},
      {"parallel", {21}, {"-XX:+UseParallelGC"}, "Parallel"},
      {"shenandoah", {25}, {"-XX:+UseShenandoahGC"}, "Shenandoah"},
      {"zgc", {17}, {"-XX:+UseZGC"}, "ZGC"},
      {"generational_zgc", {25}, {"-XX:+UseZGC"}, "Generational ZGC"},
      {"gcore", {25}, {}}};
  std::vector<Case> all;
  for (const Setting& setting : emulated) {
    for (const int release : setting.releases) {
      const Recipe recipe = Recipe{setting.name, {}, restingScenarios(), setting.options}.lean();
      const Strings dumper{"--dumper", setting.name == "gcore" ? "gcore" : "kernel"};
      all.push_back({onAarch64(recipe.with(dumper), {release}).front(), setting});
    }
  }
  return all;
}

INSTANTIATE_TEST_SUITE_P(Aarch64, LiveVm, testing::ValuesIn(aarch64Cases()), kByName);

}  // namespace
}  // namespace jdump::test
