// Until its first relocation ZGC writes nothing to its forwarding table, so the kernel leaves it
// out.
#include <gmock/gmock.h>

#include "test/support/live_vm.h"
#include "test/support/slim.h"

namespace jdump::test {
namespace {

TEST(UnwrittenForwardingTable, ReadsAsZeros) {
  if (!kernelWritesCores()) GTEST_SKIP() << "gcore writes such a mapping out";
  const Recipe zgc{
      "unwritten_table", {}, {"Deadlock"}, {"-XX:+UseZGC"}, {"--preload", "separate_mappings"}};
  for (const Recipe& recipe : onEveryJdk(zgc.lean(), 25)) {
    const Core core(recipe);
    // A writable segment of which the file holds nothing.
    ASSERT_THAT(run({"readelf", "--segments", "--wide", core.path()}).out,
                testing::ContainsRegex(" 0x000000 0x[0-9a-f]+ RW "));
    expectThreadsEqualLive(jsonReport(core.path()), core.live());
    const ScratchFolder folder;
    expectSlimGivesSameReports(core.path(), folder / "slim");
    core.discardUnlessFailed();
  }
}

}  // namespace

}  // namespace jdump::test
