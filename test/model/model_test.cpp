// The library as its users see it.
#include <gmock/gmock.h>

#include <unordered_set>

#include "jdump/jdump.h"
#include "test/support/cores.h"

namespace jdump::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

TEST(Result, ThatFailedSaysWhyWhenAskedForItsValue) {
  EXPECT_THAT([] { *open("/no/such/core"); },
              testing::ThrowsMessage<std::bad_variant_access>(testing::HasSubstr("No such file")));
}

TEST(ThreadState, NamesAllSixteenBits) {
  EXPECT_EQ(ThreadState(UINT32_MAX).names().size(), 16U);
  EXPECT_THAT(ThreadState(0x200401).names(),
              ElementsAre("ALIVE", "BLOCKED_ON_MONITOR_ENTER", "INTERRUPTED"));
  EXPECT_THAT(ThreadState(0x70000000).names(), ElementsAre("VENDOR_1", "VENDOR_2", "VENDOR_3"));
}

TEST(ThreadState, MapsToThreadState) {
  const std::map<std::uint32_t, std::string_view> expected{
      {0, "NEW"},         {2, "TERMINATED"},  {0x400005, "RUNNABLE"},
      {0x401, "BLOCKED"}, {0x291, "WAITING"}, {0xe1, "TIMED_WAITING"}};
  for (const auto& [bits, name] : expected) {
    EXPECT_EQ(ThreadState(bits).javaName(), name);
  }
}

class Model : public testing::Test {
 protected:
  const Dump& dump() const { return dump_; }

  JavaThread thread(std::string_view name) const {
    for (const JavaThread each : dump_.runtime()->threads()) {
      if (each.name() == name) return each;
    }
    throw std::runtime_error("no such thread");
  }

  JavaMonitor monitorOf(const JavaObject& object) const {
    for (const JavaMonitor& monitor : dump_.runtime()->monitors()) {
      if (monitor.object == object) return monitor;
    }
    throw std::runtime_error("no such monitor");
  }

  JavaMonitor monitorAwaitedBy(std::string_view name) const {
    return monitorOf(thread(name).blockingObject()->value());
  }

 private:
  Dump dump_ = *open(Core(Recipe{"healthy", requiredJdk(17), {"States"}}.lean()).path());
};

TEST_F(Model, ThreadsAreEqualOnlyToThemselves) {
  const auto threads = dump().runtime()->threads();
  const std::unordered_set<JavaThread> distinct(threads.begin(), threads.end());
  EXPECT_EQ(distinct.size(), threads.size());
  EXPECT_TRUE(distinct.contains(thread("parked")));
  EXPECT_NE(thread("parked"), thread("sleeping"));
}

TEST_F(Model, AThreadsRegistersPointIntoItsStackSection) {
  const JavaThread sleeper = thread("sleeping");
  const ImageThread& native = **sleeper.imageThread();
  EXPECT_EQ(native.id, sleeper.osThreadId());
  const auto sp = std::find_if(native.registers.begin(), native.registers.end(),
                               [](const jdump::Register& r) { return r.name == "rsp"; });
  const StackSection section = sleeper.stackSections().front();
  EXPECT_LT(sp->value - section.base, section.size);
  EXPECT_EQ(sleeper.object()->javaClass()->name(), "java.lang.Thread");
  EXPECT_EQ(thread("impostor").object()->javaClass()->name(), "scenarios.States$Impostor");
}

TEST_F(Model, MonitorsHaveTheirOwnersAndBothKindsOfWaiter) {
  const JavaMonitor mailbox = monitorAwaitedBy("notified");
  EXPECT_EQ(mailbox.owner, thread("notifier"));
  EXPECT_THAT(mailbox.enterWaiters, ElementsAre(thread("notified")));
  EXPECT_THAT(mailbox.notifyWaiters, ElementsAre(thread("not-notified")));

  const JavaMonitor ofClass = monitorAwaitedBy("blocked");
  EXPECT_EQ(ofClass.object.representedClass()->name(), "scenarios.States");
  EXPECT_THAT(ofClass.enterWaiters, UnorderedElementsAre(thread("blocked"), thread("blocked-too"),
                                                         thread("interrupted")));

  EXPECT_EQ(monitorAwaitedBy("waiting").owner, std::nullopt);
  EXPECT_EQ(monitorAwaitedBy("behind-jni-holder").owner, thread("jni-holder"));
}

TEST_F(Model, AThinLockIsAMonitorToo) {
  std::size_t locks = 0;
  for (const StackFrame& frame : thread("thin-holder").stack().frames) {
    for (const FrameLock& lock : frame.locks) {
      EXPECT_EQ(monitorOf(lock.object.value()).owner, thread("thin-holder"));
      ++locks;
    }
  }
  EXPECT_EQ(locks, 3U);
}

}  // namespace
}  // namespace jdump::test
