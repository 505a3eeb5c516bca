// Many readers and many writers of one lock.
#include <gmock/gmock.h>

#include "jdump/jdump.h"
#include "test/support/cores.h"

namespace jdump::test {
namespace {

Core crowdOf(int size) {
  const std::string number = std::to_string(size);
  return Core(Recipe{
      "crowd_" + number, requiredJdk(17), {"ReaderCrowd"}, {"-Dcrowd=" + number}, {"--no-record"}}
                  .lean());
}

TEST(ReaderCrowd, GivesReportsThatGrowOnlyWithTheThreads) {
  constexpr std::size_t kSize = 200;
  const Core core = crowdOf(kSize);
  const Json report = jsonReport(core.path());
  const Json finding = report["findings"].items().at(0);
  EXPECT_EQ(report["findings"].items().size(), 1U);
  EXPECT_EQ(finding["threads"].items().size(), kSize);
  EXPECT_EQ(finding["blocked"].items().size(), kSize);
  EXPECT_EQ(finding["edges"].items().size(), 2 * kSize - 1);
  EXPECT_EQ(report["contended_locks"].items().at(0)["readers"].items().size(), kSize);
  const Json writer = report["threads"].itemWith("name", "writer-7");
  EXPECT_EQ(writer["waits_for"].items().size(), 1U);
  EXPECT_EQ(writer["waits_for_omitted"].integer(), kSize - 1);
  EXPECT_LT(linesOf(analyze({core.path()}).out).size(), 150U);
  for (const std::string format : {"json", "jstack", "html"}) {
    EXPECT_LT(analyze({core.path(), "--format", format}).out.size(), 2 * kSize * 8000) << format;
  }

  const Dump dump = *open(core.path());
  const auto threads = dump.runtime()->threads();
  EXPECT_EQ(std::ranges::find(threads, "writer-7", &JavaThread::name)->dependencies().size(),
            kSize);
  core.discardUnlessFailed();
}

TEST(ReaderCrowd, ThatIsSmallKeepsEveryEdge) {
  constexpr std::size_t kSize = JavaThread::kLargestSmallCrowd;
  const Core core = crowdOf(kSize);
  const Json report = jsonReport(core.path());
  EXPECT_EQ(report["findings"].items().at(0)["edges"].items().size(), kSize * kSize);
  EXPECT_EQ(report["threads"].itemWith("name", "writer-7")["waits_for"].items().size(), kSize);
  EXPECT_EQ(report.text().find("waits_for_omitted"), std::string::npos);
  core.discardUnlessFailed();
}

}  // namespace
}  // namespace jdump::test
