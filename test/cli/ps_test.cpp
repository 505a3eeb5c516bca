#include <gmock/gmock.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>

#include "readers/files/mapped_file.h"
#include "test/support/both_vms.h"
#include "test/support/running_jvm.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;

class ListOfJvms : public WithOpenJ9 {};

TEST_P(ListOfJvms, HasAJvmAndTheOneThatItStarted) {
  const RunningJvm jvm(GetParam());
  const Json jvms = validJson({"ps"}, "ps.schema.json")["jvms"];
  const Json parent = jvms.itemWith("pid", jvm.pid());
  const bool isHotSpot = GetParam().name.starts_with("jdk");
  EXPECT_EQ(parent.texts({"application", "vm", "inner_pid"}),
            isHotSpot ? "scenarios.Main HotSpot null" : "scenarios.Main OpenJ9 null");
  const double resident = 1024 * std::stod(jvm.status("VmRSS"));
  EXPECT_NEAR(static_cast<double>(parent["resident_bytes"].integer()), resident, resident / 5);
  const Json child = jvms.itemWith("started_by", jvm.pid());
  EXPECT_EQ(child["application"].text(), "scenarios.ForkedJvm");

  const std::string pointer = "scenarios.ForkedJvm; for that one, use --pid " + child["pid"].text();
  EXPECT_THAT(analyze({"--pid", jvm.pid()}).err, HasSubstr(pointer));
  const Outcome bare = analyze({});
  EXPECT_EQ(bare.status, 2);
  EXPECT_THAT(bare.err, HasSubstr("scenarios.ForkedJvm, started by the JVM " + jvm.pid()));
  EXPECT_THAT(bare.err, testing::Not(HasSubstr("password")));
  EXPECT_THAT(analyze({"--pid", "scenarios."}).err, HasSubstr(jvm.pid() + " is scenarios.Main"));
}

INSTANTIATE_TEST_SUITE_P(, ListOfJvms,
                         testing::ValuesIn(onBothVms({"forked", {}, {"ForkedJvm"}}, {17})),
                         kByName);

TEST(ReaderOfAJvmsLibrary, IsNotListedAsAJvm) {
  const readers::MappedFile library(requiredJdk(17).home / "lib/server/libjvm.so");
  for (const Json& jvm : validJson({"ps"}, "ps.schema.json")["jvms"].items()) {
    EXPECT_NE(jvm["pid"].integer(), getpid());
  }
}

// No other test's JVM has this name.
TEST(NameOfJvm, StandsForItsPid) {
  const ScratchFolder folder;
  const std::string name = folder.path().filename();
  const std::filesystem::path source = folder / "Sleeper.java";
  std::ofstream(source) << "class Sleeper { public static void main(String[] a) throws Exception {"
                           " System.out.println(); Thread.sleep(60_000); } }";
  const pid_t id = start({requiredJdk(17).home / "bin/java", "-Xmx64m", source}, folder);
  await("the JVM", [&] { return !readFile(folder / "out").empty(); });
  EXPECT_THAT(analyze({"info", "--pid", name}).out, HasSubstr("pid " + std::to_string(id)));
  kill(id, SIGKILL);
  waitpid(id, nullptr, 0);
  const Outcome gone = analyze({"--pid", name});
  EXPECT_EQ(gone.status, 2);
  EXPECT_THAT(gone.err, HasSubstr("nor part of the name of a JVM"));
}

}  // namespace
}  // namespace jdump::test
