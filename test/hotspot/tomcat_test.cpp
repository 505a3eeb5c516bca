// A real application that knows nothing of the scenarios.
#include <gtest/gtest.h>

#include <algorithm>

#include "test/support/cores.h"
#include "test/support/jstack_text.h"

namespace jdump::test {
namespace {

bool isIdle(const Strings& lines) {
  return std::any_of(lines.begin(), lines.end(), [](const std::string& line) {
    return line.find("TaskQueue.take") != std::string::npos ||
           line.find("StandardServer.await") != std::string::npos;
  });
}

TEST(Tomcat, UnderLoadAgreesWithJstackOnItsIdleThreads) {
  const ScratchFolder folder(buildFolder());
  const Outcome made =
      run({sourceFolder() / "corpora/tomcat-core", findJdk(17).value().home, folder.path()});
  ASSERT_EQ(made.status, 0) << made.err;

  const Json report = jsonReport(folder / "core");
  EXPECT_EQ(report.texts({"findings", "problems"}), "[] []");
  EXPECT_EQ(report["runtime"]["application"].text(), "org.apache.catalina.startup.Bootstrap");

  auto ours = parseJstack(analyze({folder / "core", "--format", "jstack"}).out);
  std::size_t idle = 0;
  std::size_t loaded = 0;
  for (const auto& [id, live] : parseJstack(readFile(folder / "jstack.txt"))) {
    const std::string name = report["threads"].itemWith("id", std::to_string(id))["name"].text();
    loaded += name.starts_with("busy-") ? 1U : 0U;
    if (name != "main" && !name.starts_with("idle-")) continue;
    EXPECT_TRUE(isIdle(live.lines)) << name;
    EXPECT_EQ(ours[id].lines, live.lines) << name;
    ++idle;
  }
  EXPECT_EQ(idle, 11U);
  EXPECT_GE(loaded, 4U);
}

}  // namespace
}  // namespace jdump::test
