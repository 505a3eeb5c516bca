// Cores whose JDK is gone, is elsewhere, or is another build.
#include <gmock/gmock.h>

#include <boost/interprocess/sync/file_lock.hpp>
#include <fstream>

#include "test/support/core_file.h"
#include "test/support/live_vm.h"

namespace jdump::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::vector<Recipe> recipesOn(std::initializer_list<int> releases, const std::string& name,
                              const Strings& toolOptions) {
  // A redefinition writes to the CDS archive, which brings all of it into the core.
  Strings scenarios = restingScenarios();
  std::erase(scenarios, "Redefined");
  std::vector<Recipe> recipes;
  for (const int release : releases) {
    const auto jdk = findJdk(release);
    if (jdk) recipes.push_back({jdk->label + "_" + name, *jdk, scenarios, {}, toolOptions});
  }
  return recipes;
}

/// Has a core of a copy of the recipe's JDK, which is gone by the time that the test begins.
class DeletedJdk : public testing::TestWithParam<Recipe> {
 protected:
  void SetUp() override {
    Recipe recipe = GetParam();
    const fs::path copy = buildFolder() / "cores" / (recipe.name + " jdk é");
    fs::create_directories(copy.parent_path());
    // Tests that share a recipe run in parallel, and must not see each other's copy.
    const std::string lockPath = copy.string() + ".lock";
    std::ofstream(lockPath, std::ios::app).close();
    lock_ = boost::interprocess::file_lock(lockPath.c_str());
    lock_.lock();

    fs::remove_all(copy);
    // Hard links are quick, where they can be made.
    const std::string script = R"(cp -RlL "$0" "$1" || { rm -rf "$1"; cp -RLp "$0" "$1"; })";
    run({"sh", "-c", script, recipe.jdk.home, copy});
    recipe.jdk.home = copy;
    core_.emplace(recipe);
    fs::remove_all(copy);
  }

  const Core& core() const { return *core_; }

 private:
  boost::interprocess::file_lock lock_;
  std::optional<Core> core_;
};

TEST_P(DeletedJdk, IsNotNeeded) {
  const Json report = jsonReport(core().path());
  expectThreadsEqualLive(report, core().live());
  expectJstackEqualsLive(core(), GetParam().jdk.release, Addresses::Same);
  EXPECT_EQ(findingsOf(report), restingFindings());
  EXPECT_EQ(report["problems"].text(), "[]");
}

INSTANTIATE_TEST_SUITE_P(Default, DeletedJdk, testing::ValuesIn(recipesOn({17, 25}, "deleted", {})),
                         kByName);
INSTANTIATE_TEST_SUITE_P(Gcore, DeletedJdk,
                         testing::ValuesIn(recipesOn({17, 25}, "deleted_gcore",
                                                     {"--dumper", "gcore"})),
                         kByName);

class CoreWithoutFilePages : public DeletedJdk {
 protected:
  static const fs::path& jdk() { return GetParam().jdk.home; }

  fs::path recordedLibjvm() const {
    for (const Json& module : jsonReport(core().path(), {"info"})["image"]["modules"].items()) {
      if (module["path"].text().ends_with("/libjvm.so")) return module["path"].text();
    }
    throw std::runtime_error("the core has no libjvm");
  }

  /// From the JDK's root.
  fs::path libjvm() const {
    const std::string path = recordedLibjvm();
    return path.substr(path.find(" jdk é/") + std::string_view(" jdk é/").size());
  }

  std::string reasonForNoRuntime(const Strings& arguments) const {
    const Json report = jsonReport(core().path(), arguments);
    EXPECT_TRUE(report["runtime"].isNull());
    return report["problems"].items().at(0).texts({"message", "hint"});
  }
};

TEST_P(CoreWithoutFilePages, SaysWhichFileItWants) {
  const std::string reason = reasonForNoRuntime({});
  EXPECT_THAT(reason, HasSubstr(recordedLibjvm().string()));
  EXPECT_THAT(reason, HasSubstr("--jdk"));
  const std::string notes = run({"readelf", "--notes", jdk() / libjvm()}).out;
  const std::size_t id = notes.find("Build ID: ");
  EXPECT_THAT(reason,
              HasSubstr(id != std::string::npos ? notes.substr(id + 10, 40) : "no build id"));
  EXPECT_THAT(reason, HasSubstr(core().live()["version"].text()));
  EXPECT_EQ(analyze({core().path(), "--fail-on", "incomplete"}).status, 1);
}

TEST_P(CoreWithoutFilePages, TakesThemFromTheJdkOption) {
  expectThreadsEqualLive(jsonReport(core().path(), {"--jdk", jdk()}), core().live());
  expectJstackEqualsLive(core(), GetParam().jdk.release, Addresses::Same, {"--jdk", jdk()});
}

TEST_P(CoreWithoutFilePages, TakesThemFromASysrootAndNeverLeavesIt) {
  const ScratchFolder root;
  const fs::path server = root / recordedLibjvm().parent_path().relative_path();
  fs::create_directories(server.parent_path());
  fs::create_directory_symlink(jdk() / libjvm().parent_path(), server);
  EXPECT_THAT(reasonForNoRuntime({"--sysroot", root.path()}), HasSubstr("not found"));

  for (const auto& file : fs::directory_iterator(jdk() / libjvm().parent_path())) {
    if (file.path().filename() != "libjvm.so" && file.path().filename() != "classes.jsa") continue;
    copyOf(file.path(), root / file.path().relative_path());
  }
  expectThreadsEqualLive(jsonReport(core().path(), {"--sysroot", root.path()}), core().live());
}

TEST_P(CoreWithoutFilePages, RefusesAnotherBuild) {
  for (const Jdk& other : allJdks()) {
    if (other.home == jdk()) continue;
    EXPECT_THAT(reasonForNoRuntime({"--jdk", other.home}), HasSubstr("libjvm.so")) << other.label;
  }
  const ScratchFolder impostor;
  copyOf(buildFolder() / "corpora/libscenarios.so", impostor / libjvm());
  EXPECT_THAT(reasonForNoRuntime({"--jdk", impostor.path()}), HasSubstr("is a different build"));
}

INSTANTIATE_TEST_SUITE_P(Default, CoreWithoutFilePages,
                         testing::ValuesIn(recipesOn({8}, "deleted", {})), kByName);
INSTANTIATE_TEST_SUITE_P(Filtered, CoreWithoutFilePages,
                         testing::ValuesIn(recipesOn({11, 17, 21, 25}, "filter_33",
                                                     {"--filter", "0x33"})),
                         kByName);

/// The releases that come without a CDS archive can make one.
class OwnSharedArchive : public testing::TestWithParam<Recipe> {};

TEST_P(OwnSharedArchive, IsReadOnlyIfItIsTheSame) {
  Recipe recipe = GetParam();
  const ScratchFolder folder;
  const fs::path archive = folder / "classes.jsa";
  recipe.jvmOptions = {"-XX:+UnlockDiagnosticVMOptions",
                       "-XX:SharedArchiveFile=" + archive.string(), "-Xshare:dump"};
  Strings dump = recipe.jvmOptions;
  dump.insert(dump.begin(), {recipe.jdk.home / "bin/java", "-Xmx96m"});
  ASSERT_EQ(run(dump).status, 0);
  recipe.jvmOptions.back() = "-Xshare:on";
  // An archive that the VM has relocated is all in the core.
  if (recipe.jdk.release >= 17) recipe.jvmOptions.emplace_back("-XX:ArchiveRelocationMode=0");
  const Core core(recipe);
  expectThreadsEqualLive(jsonReport(core.path()), core.live());
  expectJstackEqualsLive(core, recipe.jdk.release, Addresses::Same);

  // Its checksum is what tells it from another archive.
  fs::permissions(archive, fs::perms::owner_write, fs::perm_options::add);
  std::fstream(archive, std::ios::in | std::ios::out).seekp(4) << "XXXX";
  EXPECT_THAT(jsonReport(core.path())["problems"].text(),
              HasSubstr("classes.jsa is a different build"));
  core.discard();
}

INSTANTIATE_TEST_SUITE_P(, OwnSharedArchive,
                         testing::ValuesIn(recipesOn({8, 11, 17}, "own_cds", {"--filter", "0x33"})),
                         kByName);

}  // namespace
}  // namespace jdump::test
