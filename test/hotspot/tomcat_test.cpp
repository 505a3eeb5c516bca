// A real application that knows nothing of the scenarios.
#include <fmt/format.h>
#include <gmock/gmock.h>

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

class Tomcat : public testing::Test {
 protected:
  void takeCore(const std::string& state) const {
    const Outcome made = run({sourceFolder() / "corpora/tomcat-core", requiredJdk(17).home,
                              folder.path(), state, buildFolder()});
    if (made.status != 0) throw std::runtime_error(made.err);
  }

  ScratchFolder folder{buildFolder()};
};

TEST_F(Tomcat, ThatIsIdleHasNoFindingAndNoBusyThread) {
  takeCore("idle");
  const Json report = jsonReport(folder / "core");
  EXPECT_EQ(report["findings"].text(), "[]");
  EXPECT_EQ(report["activity"]["busy"].text(), "[]");
}

TEST_F(Tomcat, ThatWaitsOnASilentBackendIsExplainedOnTheFirstScreen) {
  takeCore("stuck");
  const std::string log = readFile(folder / "tomcat.log");
  const int port = std::stoi(log.substr(log.find("asking port ") + 12));
  const Strings lines = linesOf(analyze({folder / "core"}).out);
  EXPECT_THAT(
      Strings(lines.begin(), lines.begin() + 5),
      testing::ElementsAre(
          "SATURATION  every worker of \"busy-*\" is busy, 4 in all, and 6 tasks are queued",
          testing::_, "",
          fmt::format("  4 × \"busy-*\" in Socket$SocketInputStream.read, called at "
                      "OrderServlet.loadOrder(OrderServlet.java:{}): reading from "
                      "127.0.0.1:{} (localhost), with no timeout",
                      sourceLine("frameworks/OrderServlet.java", "int loadOrder", "read()"), port),
          testing::MatchesRegex("  The pool is ThreadPoolExecutor 0x[0-9a-f]+, of at most 4 "
                                "workers; its queue is TaskQueue 0x.*")));
}

TEST_F(Tomcat, UnderLoadAgreesWithJstackOnItsIdleThreads) {
  takeCore("loaded");

  const Json report = jsonReport(folder / "core");
  EXPECT_EQ(report.texts({"findings", "problems"}), "[] []");
  EXPECT_EQ(report["runtime"]["application"].text(), "org.apache.catalina.startup.Bootstrap");

  EXPECT_EQ(jsonReport(folder / "core", {"--heap", "always"})["findings"].text(), "[]");
  // The compilers' memory is no Java object's, though stale pointers lead to it.
  for (const Json& holder :
       validJson({"memory", folder / "core"}, "memory.schema.json")["native_holders"].items()) {
    EXPECT_LT(holder["native_bytes"].integer(), 6 << 20) << holder["name"].text();
  }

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
