// The one core of AArch64 that every run makes. The wider matrix has more, beside those of x86-64.
#include <gmock/gmock.h>

#include "test/support/crashes.h"
#include "test/support/live_vm.h"
#include "test/support/slim.h"

namespace jdump::test {
namespace {

TEST(Aarch64, WithSignedFramesAndLargePagesEqualsTheLiveVmAndGdb) {
  const Recipe recipe = onAarch64(Recipe{"signed",
                                         {},
                                         restingScenarios(),
                                         {"-XX:UseBranchProtection=pac-ret"},
                                         {"--pages", "16k"}}
                                      .lean(),
                                  {25})
                            .front();
  const Core core(recipe);
  const Json report = jsonReport(core.path());
  EXPECT_EQ(report["image"]["arch"].text(), "aarch64");
  EXPECT_EQ(report.texts({"complete", "problems"}), "true []");
  EXPECT_EQ(findingsOf(report), restingFindings());
  expectThreadsEqualLive(report, core.live());
  expectJstackEqualsLive(core, recipe.jdk.release, Addresses::Same);
  expectNativeFramesEqualGdb(core, recipe.jdk);
  const ScratchFolder folder;
  expectSlimGivesSameReports(core.path(), folder / "slim");
  core.discardUnlessFailed();
}

}  // namespace
}  // namespace jdump::test
