#include "test/support/slim.h"

#include <gtest/gtest.h>

namespace jdump::test {

std::filesystem::path makeSlim(const std::filesystem::path& core, const std::filesystem::path& slim,
                               const Strings& options) {
  const Outcome outcome = analyze(Strings{"slim", core, "-o", slim} + options);
  if (outcome.status != 0) throw std::runtime_error(outcome.err);
  return slim;
}

void expectSlimGivesSameReports(const std::filesystem::path& core,
                                const std::filesystem::path& slim, const Strings& options) {
  makeSlim(core, slim, options);
  const ScratchFolder nothing;
  for (const Strings& arguments :
       std::vector<Strings>{{},
                            {"info"},
                            {"deadlocks", "--mixed"},
                            {"--format", "json"},
                            Strings{"--format", "json", "--mixed"} + options,
                            Strings{"--format", "jstack"} + options,
                            options}) {
    const Outcome whole = analyze(arguments + Strings{core});
    const Outcome small = analyze(arguments + Strings{slim, "--sysroot", nothing.path()});
    EXPECT_EQ(linesOf(small.out), linesOf(whole.out)) << testing::PrintToString(arguments);
    EXPECT_EQ(small.err, whole.err);
    EXPECT_NE(small.out, "");
  }
}

}  // namespace jdump::test
