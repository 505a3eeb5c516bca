#include "test/support/live_vm.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "jdump/thread_state.h"
#include "test/support/jstack_text.h"

namespace jdump::test {
namespace {

Strings visibleFramesOf(const Json& thread) {
  Strings visible;
  for (const Json& frame : thread["frames"].items()) {
    if (!frame["hidden"].isTrue())
      visible.push_back(frame["class"].text() + "." + frame["method"].text());
  }
  return visible;
}

void expectHiddenFramesEqualLive(const Json& thread, const Json& trace) {
  const Strings expected = textsOf(trace);
  Strings visible = visibleFramesOf(thread);
  // The trace was taken before the thread went on to park.
  visible.erase(visible.begin(), std::find(visible.begin(), visible.end(), expected.front()));
  EXPECT_EQ(visible, expected);
}

/// From JDK 24, JVMTI leaves out the frames with which a virtual thread unmounted.
Strings withoutYield(Strings frames) {
  while (!frames.empty() && frames.front().starts_with("jdk.internal.vm.Continuation yield")) {
    frames.erase(frames.begin());
  }
  return frames;
}

/// In compiled code, OpenJ9's JVMTI puts an invokeinterface two bytes past where the class has it.
Strings framesAsNumberedBy(LiveVmKind vm, const Json& thread, const Json& live) {
  Strings frames = framesOf(thread);
  const Strings theirs = framesOf(live);
  const std::vector<Json> items = thread["frames"].items();
  for (std::size_t i = 0; vm == LiveVmKind::OpenJ9 && i < std::min(frames.size(), theirs.size());
       ++i) {
    const Json& frame = items[i];
    if (frame["tier"].text() == "optimizing" && !frame["bci"].isNull() &&
        theirs[i] == fmt::format("{} {} {}", frame.texts({"class", "method", "descriptor"}),
                                 frame["bci"].integer() + 2, frame["line"].text()))
      frames[i] = theirs[i];
  }
  return frames;
}

void expectVirtualThreadEqualsLive(const Json& thread, const Json& live) {
  EXPECT_EQ(visibleFramesOf(thread), textsOf(live["stack_trace"]));
  // ThreadMXBean knows nothing of virtual threads.
  if ((live["state"].integer() & ThreadState::Parked) != 0 && !live["park_blocker"].isNull()) {
    EXPECT_EQ(thread["blocking_object"]["class"].text(), live["park_blocker"].text());
  }
}

/// JDK 21 calls a suspended virtual thread runnable as well as waiting, against its specification.
std::int64_t stateBySpecification(const Json& live) {
  const std::int64_t state = live["state"].integer();
  return (state & ThreadState::Waiting) != 0 ? state & ~std::int64_t{ThreadState::Runnable} : state;
}

void expectCarriersEqualLive(const Json& report, const Json& live) {
  const auto withId = [&](const Json& id) { return report["threads"].itemWith("id", id.text()); };
  for (const Json& carrier : live["carriers"].items()) {
    EXPECT_EQ(withId(carrier["id"])["state"].text(), carrier["state"].text());
    EXPECT_EQ(framesOf(withId(carrier["id"])), framesOf(carrier));
  }
  for (const Json& thread : live["threads"].items()) {
    const Json carrier = withId(thread["id"])["carrier"];
    EXPECT_EQ(carrier.isNull() ? "null null" : withId(carrier).texts({"name", "carries"}),
              thread["carrier"].isNull() ? "null null" : thread.texts({"carrier", "id"}));
  }
}

/// jstack loses the source of the old methods of a redefined class, which JVMTI still has.
Strings withoutRedefinedSources(Strings lines) {
  for (std::string& line : lines) {
    if (line.starts_with("\tat scenarios.Redefined$Before.")) line.erase(line.find('('));
  }
  return lines;
}

}  // namespace

Strings textsOf(const Json& list) {
  Strings texts;
  for (const Json& item : list.items()) {
    texts.push_back(item.text());
  }
  return texts;
}

Strings framesOf(const Json& thread) {
  Strings frames;
  for (const Json& frame : thread["frames"].items()) {
    frames.push_back(frame.texts({"class", "method", "descriptor", "bci", "line"}));
  }
  return frames;
}

void expectThreadEqualsLive(const Json& thread, const Json& live, LiveVmKind vm) {
  SCOPED_TRACE(live["name"].text());
  const auto basics = [](const Json& t) {
    return t.texts({"name", "id", "daemon", "priority", "virtual"});
  };
  EXPECT_EQ(basics(thread), basics(live));
  EXPECT_EQ(thread.texts({"stack_end", "problems"}), "complete []");
  EXPECT_EQ(withoutYield(framesAsNumberedBy(vm, thread, live)), withoutYield(framesOf(live)));
  // OpenJ9 0.60 calls a thread that waits for a class runnable, though its own flags say otherwise.
  if (vm == LiveVmKind::OpenJ9 &&
      live["state"].integer() == (ThreadState::Alive | ThreadState::Runnable) &&
      thread["blocking_object"].text().find("ClassInitializationLock") != std::string::npos)
    return;
  EXPECT_EQ(thread["state"].integer(), stateBySpecification(live));
  if (live["virtual"].isTrue()) return expectVirtualThreadEqualsLive(thread, live);
  const Json blocker = thread["blocking_object"];
  if (!live["behind_virtual"].isTrue()) {
    EXPECT_EQ(blocker.isNull() ? "null null" : blocker.texts({"class", "owner"}),
              live.texts({"lock_class", "lock_owner"}));
  }
  // OpenJ9's ThreadMXBean does not name an owner that has ended, though its javacore does.
  if (!live["behind_virtual"].isTrue() && !blocker.isNull() && vm == LiveVmKind::HotSpot) {
    EXPECT_EQ(blocker["ended_owner"].text(), live["ended_lock_owner"].text());
  }
  if (live["os_tid"].integer() != 0) {
    EXPECT_EQ(thread.texts({"os_tid", "jni_env"}),
              fmt::format("{} {:#x}", live["os_tid"].integer(), live["jni_env"].integer()));
  }
  if (!live["throwable_trace"].isNull())
    expectHiddenFramesEqualLive(thread, live["throwable_trace"]);
}

void expectThreadsEqualLive(const Json& report, const Json& live) {
  ASSERT_FALSE(report["runtime"].isNull()) << report["problems"].text();
  ASSERT_FALSE(live["threads"].items().empty());
  const auto vm =
      report["runtime"]["vm"].text() == "openj9" ? LiveVmKind::OpenJ9 : LiveVmKind::HotSpot;
  for (const Json& thread : live["threads"].items()) {
    expectThreadEqualsLive(report["threads"].itemWith("id", thread["id"].text()), thread, vm);
  }
  expectCarriersEqualLive(report, live);
  for (const Json& name : live["names"].items()) {
    EXPECT_NO_THROW(report["threads"].itemWith("name", name.text())) << name.text();
  }
}

void expectJstackEqualsLive(const Core& core, int release, Addresses addresses,
                            const Strings& arguments) {
  Strings command{core.path(), "--format", "jstack", "--locks"};
  command.insert(command.end(), arguments.begin(), arguments.end());
  auto ours = parseJstack(analyze(command).out);
  const auto live = parseJstack(core.liveJstack());
  const auto comparable = [&](Strings lines) {
    lines = withoutRedefinedSources(std::move(lines));
    if (release < 17) lines = inOldJstackTerms(std::move(lines));
    if (addresses == Addresses::Same) return lines;
    return withoutAddresses(std::move(lines));
  };
  const auto sorted = [](Strings lines) {
    std::sort(lines.begin(), lines.end());
    return lines;
  };
  std::size_t compared = 0;
  for (const auto& [id, thread] : live) {
    // The VM's own threads go on working after the record.
    const auto isScenario = [](const std::string& line) {
      return line.starts_with("\tat scenarios.St");
    };
    if (std::none_of(thread.lines.begin(), thread.lines.end(), isScenario)) continue;
    SCOPED_TRACE(fmt::format("thread #{}", id));
    EXPECT_EQ(comparable(ours[id].lines), comparable(thread.lines));
    EXPECT_EQ(sorted(comparable(ours[id].synchronizers)), sorted(comparable(thread.synchronizers)));
    ++compared;
  }
  EXPECT_GE(compared, core.live()["threads"].items().size());
}

std::set<std::string> findingsOf(const Json& report) {
  const auto names = [&](const Json& ids) {
    std::set<std::string> sorted;
    for (const Json& id : ids.items()) {
      const Json thread = report["threads"].itemWith("id", id.text());
      sorted.insert(thread["native"].isTrue() ? "<native thread>" : thread["name"].text());
    }
    return fmt::to_string(fmt::join(sorted, " "));
  };
  std::set<std::string> findings;
  for (const Json& finding : report["findings"].items()) {
    const std::string text = fmt::format("{}: {} [{}]", finding["kind"].text(),
                                         names(finding["threads"]), names(finding["blocked"]));
    EXPECT_TRUE(findings.insert(text).second) << "reported twice: " << text;
  }
  return findings;
}

const std::set<std::string>& findingsOfHang(const std::string& scenario) {
  static const std::map<std::string, std::set<std::string>> kFindings{
      {"HiddenDeadlocks",
       {"deadlock: init-config init-plugin [needs-config]", "deadlock: init-driver init-locker []",
        "deadlock: join-0 join-1 []", "deadlock: join-self []", "deadlock: future-0 future-1 []",
        "deadlock: upgrader []", "deadlock: late-reader reader writer []",
        "deadlock: signalled signaller []", "timed_cycle: timed-join-0 timed-join-1 []"}},
      {"StarvedPools",
       {"starvation: orders-0 orders-1 orders-2 [customer-0 customer-1 customer-2]",
        "starvation: async-0 []", "timed_cycle: patient-0 []"}},
      {"NativeLocks",
       {"deadlock: monitor-first mutex-first []", "deadlock: profiled []",
        "deadlock: <native thread> with-native-thread []",
        "timed_cycle: timed-monitor-first timed-mutex-first []"}},
      // These pools are full, but no cycle passes through them.
      {"NearMisses",
       {"saturation: backend-0 [frontend-0]", "saturation: half-busy-0 half-busy-1 []",
        "saturation: promised-0 []"}},
      {"VirtualDeadlocks",
       {"deadlock: platform v-holder []", "deadlock: v-lock-0 v-lock-1 []",
        "deadlock: v-monitor-0 v-monitor-1 []", "deadlock: v-init-left v-init-right []",
        "deadlock: v-join-0 v-join-1 []", "deadlock: v-join-self []",
        "deadlock: v-future-0 v-future-1 []", "deadlock: v-upgrader []",
        "deadlock: v-late-reader v-reader v-writer []",
        "timed_cycle: v-timed-join-0 v-timed-join-1 []"}},
      {"NearMisses$Virtual", {}},
      {"PinnedCarriers", {"starvation: pinned-0 pinned-1 [holder never-started]"}},
      {"PinnedCarriers$FreeLock", {"starvation: pinned-0 pinned-1 [next-in-line]"}},
      {"PinnedCarriers$NearMiss", {"saturation: pinned-0 pinned-1 [holder never-started]"}}};
  return kFindings.at(scenario);
}

const std::set<std::string>& restingFindings() {
  static const std::set<std::string> kFindings{
      "abandoned: behind-ended-owner []",
      "deadlock: auditor transfer [teller-1 teller-2 teller-3]",
      "deadlock: pair-0 pair-1 []",
      "deadlock: trio-0 trio-1 trio-2 [behind-trio far-behind-trio]",
      "timed_cycle: impatient-0 impatient-1 []",
  };
  return kFindings;
}

}  // namespace jdump::test
