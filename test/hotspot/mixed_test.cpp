#include <gmock/gmock.h>

#include "test/support/crashes.h"
#include "test/support/live_vm.h"

namespace jdump::test {
namespace {

/// Whether the names come in that order, with any others between them.
testing::AssertionResult hasInOrder(const Json& thread, const Strings& names) {
  const Strings outline = outlineOf(thread);
  auto next = outline.begin();
  for (const std::string& name : names) {
    next = std::find(next, outline.end(), name);
    if (next++ == outline.end())
      return testing::AssertionFailure()
             << name << " is not in its place in " << testing::PrintToString(outline);
  }
  return testing::AssertionSuccess();
}

class MixedStacks : public testing::TestWithParam<Recipe> {};

TEST_P(MixedStacks, GoThroughJniInBothDirectionsAndToTheBottomOfEveryThread) {
  const Core core(GetParam());
  const Json threads = jsonReport(core.path(), {"--mixed"})["threads"];
  EXPECT_TRUE(hasInOrder(
      threads.itemWith("name", "from-jni"),
      {"Unsafe_Park", "scenarios.Gate.run", "<stub>", "jni_CallVoidMethodV",
       "scenarios.Natives.callBack", "<stub>", "jni_CallVoidMethodV", "scenarios.Natives.callBack",
       "java.lang.Thread.run", "<stub>", "JavaThread::thread_main_inner"}));
  EXPECT_TRUE(hasInOrder(threads.itemWith("name", "VM Thread"), {"VMThread::run"}));
  for (const Json& thread : threads.items()) {
    // The entry point of JDK 8's launcher has no unwind table.
    if (GetParam().jdk.release == 8 && thread["frames"].items().back()["module"].text() == "java")
      continue;
    SCOPED_TRACE(thread["name"].text());
    EXPECT_THAT(thread["frames"].items().back().texts({"module", "trust", "caller_unknown"}),
                testing::AnyOf("libc.so.6 cfi null", "java cfi null"));
    EXPECT_THAT(thread["frames"].text(), testing::Not(testing::HasSubstr("\"caller_unknown\":{")));
  }
  expectNativeFramesEqualGdb(core, GetParam().jdk);
  EXPECT_THROW(jsonReport(core.path())["threads"].itemWith("native", "true"), std::exception);
  core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(
    , MixedStacks, testing::ValuesIn(onEveryJdk(Recipe{"mixed", {}, {"States", "Frames"}}.lean())),
    kByName);
INSTANTIATE_TEST_SUITE_P(
    Aarch64, MixedStacks,
    testing::ValuesIn(onAarch64(Recipe{"mixed", {}, {"States", "Frames"}}.lean(), {17})), kByName);

class ForeignCalls : public testing::TestWithParam<Recipe> {};

TEST_P(ForeignCalls, HaveTheirNativeFramesBetweenTheJavaOnes) {
  const Core core(GetParam());
  expectThreadsEqualLive(jsonReport(core.path()), core.live());
  const Json threads = jsonReport(core.path(), {"--mixed"})["threads"];
  EXPECT_TRUE(hasInOrder(threads.itemWith("name", "foreign"),
                         {"scenarios.ForeignCalls.calledBack", "<stub>", "callTwice", "<stub>",
                          "scenarios.ForeignCalls.callOut"}));

  const Json mounted = threads.itemWith("name", "part-frozen");
  EXPECT_TRUE(hasInOrder(
      mounted, {"Unsafe_Park", "jni_CallVoidMethodV", "scenarios.VirtualThreads.descend"}));
  const Json carrier = threads.itemWith("id", mounted["carrier"].text());
  EXPECT_EQ(outlineOf(carrier).front(), "jdk.internal.vm.Continuation.run");
  EXPECT_TRUE(hasInOrder(carrier, {"<stub>", "JavaThread::thread_main_inner"}));
  core.discardUnlessFailed();
}

INSTANTIATE_TEST_SUITE_P(, ForeignCalls,
                         testing::ValuesIn(onEveryJdk(
                             Recipe{"foreign", {}, {"VirtualThreads", "ForeignCalls"}}.lean(), 21)),
                         kByName);
INSTANTIATE_TEST_SUITE_P(
    Aarch64, ForeignCalls,
    testing::ValuesIn(onAarch64(Recipe{"foreign", {}, {"VirtualThreads", "ForeignCalls"}}.lean(),
                                {25})),
    kByName);

}  // namespace
}  // namespace jdump::test
