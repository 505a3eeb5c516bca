// The layout of each format, with no JVM.
#include "report/formats.h"

#include <gmock/gmock.h>

#include "analysis/findings/finding_kinds.h"
#include "test/support/cores.h"
#include "test/support/fake_dump.h"

namespace jdump::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST(Formats, KeepANameFromTheDumpAsText) {
  FakeDump fake;
  FakeThread& worker = fake.thread("<b>\x1b[2J").in({"shop.<i>.run:1"});
  fake.executor({&worker}, 1);
  for (const report::ReportFormat& format : report::reportFormats()) {
    EXPECT_THAT(fake.report(format.name), AllOf(HasSubstr("[2J"), Not(HasSubstr("\x1b"))))
        << format.name;
  }
  EXPECT_THAT(fake.report("html"), AllOf(Not(HasSubstr("<b>\\")), Not(HasSubstr("<i>"))));
}

TEST(Formats, TextFoldsLikeThreadsAndRecursion) {
  FakeDump fake;
  for (const std::string name : {"a", "b"}) {
    FakeThread& thread = fake.thread(name).in({"shop.Tree.leaf:1"});
    for (int depth = 0; depth < 10; ++depth) {
      thread.in({"shop.Tree.left:2", "shop.Tree.right:3"});
    }
    thread.in({"shop.Tree.root:4"});
  }
  EXPECT_THAT(fake.report(), testing::EndsWith(R"(
2 threads  0x5 ALIVE|RUNNABLE
  "a", "b"
    at shop.Tree.leaf(Tree.java:1)
    at shop.Tree.left(Tree.java:2)
    at shop.Tree.right(Tree.java:3)
    ... the 2 frames above, 9 more times
    at shop.Tree.root(Tree.java:4)
)"));
}

TEST(Formats, SayWhereAStackBreaksOff) {
  FakeDump fake;
  fake.thread("t").in({"shop.Main.main:1"}).withBrokenStack("the frame is damaged");
  for (const std::string_view format : {"text", "jstack", "html"}) {
    EXPECT_THAT(fake.report(format), HasSubstr("the rest is unknown: the frame is damaged"))
        << format;
  }
  EXPECT_TRUE(Json::parse(fake.report("json"))["incomplete"].isTrue());
}

TEST(Formats, ACrashHasItsNewestFrameAndTheApplicationsCaller) {
  FakeDump fake;
  const JavaThread thread =
      fake.thread("main").in({"java.util.Arrays.copyOf:3", "shop.Cart.add:9"}).handle();
  fake.crash({.cause = Crash::Cause::OutOfMemory, .thread = thread, .message = "Java heap space"});
  EXPECT_THAT(fake.report(), testing::StartsWith(R"(CRASH  out of memory (Java heap space) in "main"
shop.jar  pid 4121  HotSpot 21.0.5
Warning: it is not known who holds the memory: a text dump has no heap

  at         java.util.Arrays.copyOf(Arrays.java:3)
  app frame  shop.Cart.add(Cart.java:9)
  To see who holds the memory: jdump-analyze memory CORE
)"));
}

TEST(Manual, NamesEveryFormatAndEveryKindOfFinding) {
  const auto expectIn = [](const Strings& files, std::string_view name) {
    for (const std::string& file : files) {
      EXPECT_NE(readFile(sourceFolder() / file).find(name), std::string::npos)
          << file << " lacks " << name;
    }
  };
  const Strings installed{"packaging/jdump-analyze.1", "packaging/completion.bash"};
  for (const report::ReportFormat& format : report::reportFormats()) {
    expectIn(installed + Strings{"docs/usage.md"}, format.name);
  }
  for (const analysis::FindingKind& kind : analysis::findingKinds()) {
    expectIn(installed + Strings{"docs/reports.md", "docs/report.schema.json"}, kind.name);
  }
}

}  // namespace

}  // namespace jdump::test
