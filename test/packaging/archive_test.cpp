// The release archives, whose command must need nothing else.
#include <gmock/gmock.h>

#include "test/support/running_jvm.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// Returns the folder that has bin/.
std::filesystem::path unpackArchive(const std::string& processor, const ScratchFolder& folder) {
  const std::string version = analyze({"--version"}).out;
  const std::string number(version.begin() + std::ssize(std::string("jdump-analyze ")),
                           version.end() - 1);
  const std::string name = "jdump-" + number + "-linux-" + processor;
  outputOf({"tar", "--extract", "--file", buildFolder() / (name + ".tar.gz"), "--directory",
            folder.path()});
  return folder / name;
}

TEST(Archive, HasACommandThatWorksFromAnEmptyRoot) {
  const ScratchFolder folder;
  outputOf({"cmake", "--build", buildFolder(), "--target", "archive"});
  const auto unpacked = unpackArchive(linesOf(outputOf({"uname", "-m"})).at(0), folder);
  for (const char* notice : {"libc6", "libdw-dev", "libarchive-dev", "libzydis-dev", "LGPL-2.1"}) {
    EXPECT_TRUE(exists(unpacked / "share/doc/jdump/third-party" / notice)) << notice;
  }
  const auto root = folder / "root";
  create_directory(root);
  copy_file(unpacked / "bin/jdump-analyze", root / "jdump-analyze");
  // The other kind of static file has no index of its unwind tables, and so is slower.
  EXPECT_THAT(outputOf({"eu-readelf", "--program-headers", root / "jdump-analyze"}),
              HasSubstr("GNU_EH_FRAME"));
  const auto core = Core::deadlocked().path();
  outputOf({"zstd", "-1", core, "-o", root / "core.zst"});

  // A JVM may be traced only from its own user namespace, or one above it.
  const Strings unshare = geteuid() == 0 ? Strings{"unshare", "--mount"}
                                         : Strings{"unshare", "--mount", "--map-root-user"};
  if (run(unshare + Strings{"true"}).status != 0) GTEST_SKIP() << "unshare is not permitted here";
  const std::string report =
      outputOf(unshare + Strings{"--root", root, "/jdump-analyze", "deadlocks", "core.zst"});
  EXPECT_EQ(report, analyze({"deadlocks", core}).out);
  EXPECT_THAT(report, StartsWith("DEADLOCK"));
  if (geteuid() != 0) return;
  const RunningJvm jvm({"", requiredJdk(17), {"Deadlock"}});
  EXPECT_THAT(run(unshare + Strings{"--root", root, "/jdump-analyze", "--pid", jvm.pid()}).err,
              HasSubstr("/proc is not mounted"));
  create_directory(root / "proc");
  outputOf(unshare + Strings{"--root", root, "--mount-proc", "/jdump-analyze", "capture", jvm.pid(),
                             "-o", "slim"});
  EXPECT_EQ(jsonReport(root / "slim").texts({"complete", "findings"}),
            jsonReport(jvm.capture("slim")).texts({"complete", "findings"}));
}

TEST(Aarch64Archive, GivesTheSameReportsOfACoreOfEachProcessor) {
  const ScratchFolder folder;
  outputOf({sourceFolder() / "scripts/package", "aarch64"});
  const auto command = unpackArchive("aarch64", folder) / "bin/jdump-analyze";
  const Core ofAarch64(onAarch64(Recipe{"deadlocked", {}, {"Deadlock"}}.lean(), {25}).front());
  for (const std::string core : {Core::deadlocked().path(), ofAarch64.path()}) {
    for (const Strings& arguments : {Strings{core, "--mixed", "--locals", "--locks"},
                                     {core, "--format", "json", "--mixed"},
                                     {core, "--format", "html"},
                                     {"memory", core},
                                     {"histogram", core}}) {
      EXPECT_EQ(outputOf(Strings{"qemu-aarch64", command} + arguments), analyze(arguments).out)
          << arguments[1];
    }
  }
}

}  // namespace
}  // namespace jdump::test
