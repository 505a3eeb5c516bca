// Heaps that are built in a few lines, with no JVM and no process.
#include <gmock/gmock.h>

#include <random>
#include <set>

#include "heap/histogram.h"
#include "heap/holders.h"
#include "heap/instances.h"
#include "heap/wait_reachability.h"
#include "javalib/jdk/collections.h"
#include "test/support/fake_heap.h"

namespace jdump::test {
namespace {

using testing::ElementsAre;

MemoryUse holdersOf(heap::HeapIndex& index) {
  heap::TraceProgress progress = index.startProgress(2);
  return findHolders(index, progress);
}

Instances instancesOf(heap::HeapIndex& index, const std::string& className) {
  return findInstances(
      index, [&](JavaClass type) { return type.name() == className; }, SIZE_MAX);
}

Address sessionsIn(FakeHeap& heap, int count) {
  std::vector<Address> sessions(static_cast<std::size_t>(count));
  std::ranges::generate(sessions, [&] {
    return heap.object("shop.Session", {{"page", heap.bytes(4000)}});
  });
  return heap.array(sessions);
}

TEST(HeapIndex, NamesTheFieldThatHoldsTheHeapThoughAThreadIsUsingIt) {
  FakeHeap heap;
  const Address sessions = sessionsIn(heap, 100);
  heap.setStatic("shop.Registry.SESSIONS", sessions);
  heap.thread("adder", {sessions});
  const Holder holder = holdersOf(heap.index()).holders.at(0);
  EXPECT_EQ(holder.name, "Registry.SESSIONS");
  EXPECT_EQ(holder.retainedBytes, 16 + 100 * (8 + 16 + 4016));
}

TEST(HeapIndex, CountsAListWhoseClassLacksItsUsualSizeField) {
  FakeHeap heap;
  const Address list = heap.object("java.util.ArrayList", {{"elementData", sessionsIn(heap, 3)}});
  EXPECT_EQ(javalib::countEntries({heap.index().graph().heap(), list}), 3U);
}

/// A trie whose nodes have sixteen children each, in an array.
Address trieIn(FakeHeap& heap, int levels) {
  if (levels == 0) return heap.object("shop.Session", {{"page", heap.bytes(2000)}});
  std::vector<Address> children(16);
  std::ranges::generate(children, [&] { return trieIn(heap, levels - 1); });
  return heap.object("lib.TrieNode", {{"slots", heap.array(children)}});
}

TEST(HeapIndex, LeavesTheInnerNodesOfALibrarysTreeOut) {
  FakeHeap heap;
  heap.setStatic("shop.Registry.SESSIONS", trieIn(heap, 2));
  const Holder holder = holdersOf(heap.index()).holders.at(0);
  EXPECT_EQ(holder.path.size(), 1U);
  const PathStep& content = holder.held.at(0).step;
  EXPECT_EQ(std::tie(content.className, content.count), std::tuple("shop.Session", 256U));
}

TEST(HeapIndex, HasTheWholePathToAPopularObjectThroughFoldedOnes) {
  FakeHeap heap;
  const Address popular = heap.object("shop.Settings", {{"page", heap.bytes(4000)}});
  Address chain = heap.array(std::vector(100, popular));
  for (int i = 0; i < 5; ++i) {
    chain = heap.object("shop.Deep" + std::to_string(i), {{"next", chain}});
  }
  const Address user = heap.object("shop.User", {{"settings", popular}});
  const Address app = heap.object("shop.App", {{"deep", chain}, {"user", user}});
  heap.setStatic("shop.Main.APP", app);
  const RetainedObject found = instancesOf(heap.index(), "shop.Settings").largest.at(0);
  EXPECT_THAT(found.path, ElementsAre(testing::Field(&PathStep::name, "APP"),
                                      testing::Field(&PathStep::name, "user"),
                                      testing::Field(&PathStep::name, "settings")));
  EXPECT_EQ(instancesOf(heap.index(), "shop.User").largest.at(0).retainedBytes, 16U);
}

TEST(HeapIndex, GivesTheThreadsThatLeadToAnObjectWithoutPassingABarrier) {
  FakeHeap heap;
  const Address connection = heap.object("db.Connection");
  const Address pool = heap.object("db.Pool", {{"all", heap.array({connection})}});
  heap.thread("waiter", {pool});
  heap.thread("user", {heap.object("shop.Dao", {{"connection", connection}})});
  const auto referrers = [&](const std::vector<JavaObject>& barriers) {
    std::vector<std::string> found;
    const auto all =
        heap.index().referrers().referrersOf(std::array{heap.handleOf(connection)}, barriers);
    for (const Referrer& each : all.at(0)) {
      found.push_back(fmt::format("{} {}", each.thread.name(), each.steps));
    }
    return found;
  };
  EXPECT_THAT(referrers({}), ElementsAre("user 1", "waiter 2"));
  EXPECT_THAT(referrers({heap.handleOf(pool)}), ElementsAre("user 1"));
}

TEST(HeapIndex, FindsTheWaitsThatNoThreadWhichCanActLeadsTo) {
  FakeHeap heap;
  std::array<Address, 5> latches{};
  std::ranges::generate(latches, [&] { return heap.object("shop.Latch"); });
  const auto [lost, behindLost, known, behindKnown, inStatic] = latches;
  heap.thread("runner", {known});
  heap.setStatic("shop.Gates.OPEN", inStatic);
  heap.thread("lost", {lost, behindLost}).awaitingSignalOn(heap.handleOf(lost));
  heap.thread("behind-lost", {behindLost}).awaitingSignalOn(heap.handleOf(behindLost));
  heap.thread("known", {known, behindKnown}).awaitingSignalOn(heap.handleOf(known));
  heap.thread("behind-known", {behindKnown}).awaitingSignalOn(heap.handleOf(behindKnown));
  heap.thread("static", {inStatic}).awaitingSignalOn(heap.handleOf(inStatic));
  std::vector<std::string> found;
  for (const WaitOutlook& each : findWaitReachability(heap.index().graph())) {
    found.push_back(each.thread.name() + (each.isAbandoned ? " abandoned" : " ") + each.heldBy);
  }
  EXPECT_THAT(found, ElementsAre("lost abandoned", "behind-lost abandoned", "known ",
                                 "behind-known ", "static shop.Gates.OPEN"));
}

/// Objects with two fields each, some of them roots of a static field or a frame.
struct RandomHeap {
  RandomHeap(unsigned seed, std::size_t count) {
    std::mt19937 random(seed);
    std::vector<Address> all(count);
    std::ranges::generate(all, [&] {
      return heap.object("shop.Node", {{"left", 0}, {"right", 0}});
    });
    const auto any = [&] { return all[random() % count]; };
    for (std::size_t i = 0; i < count; ++i) {
      // A tree with a few more edges has both folded and shared objects.
      for (const auto& [field, child] : {std::pair("left", 2 * i + 1), {"right", 2 * i + 2}}) {
        // Many leaves refer to one popular object.
        const Address end = seed % 2 == 0 ? 0 : all[count / 3];
        const Address target = random() % 16 == 0 ? any() : child < count ? all[child] : end;
        heap.setField(all[i], field, target);
        if (target != 0) edges.emplace(all[i], target);
      }
    }
    roots = {all.front(), any(), any(), any()};
    heap.setStatic("shop.Roots.TREE", roots[0]);
    heap.thread("first", {roots[1], roots[2]});
    heap.thread("second", {roots[3]});
  }

  std::size_t countReachableWithout(Address cut) const {
    std::set<Address> seen{cut};
    for (std::vector<Address> pending = roots; !pending.empty();) {
      const Address object = pending.back();
      pending.pop_back();
      if (!seen.insert(object).second) continue;
      for (auto [edge, end] = edges.equal_range(object); edge != end; ++edge) {
        pending.push_back(edge->second);
      }
    }
    return seen.size() - 1;
  }

  FakeHeap heap;
  std::multimap<Address, Address> edges;
  std::vector<Address> roots;
};

TEST(HeapIndex, HasRetainedSizesAsTheyAreDefinedAfterItHasFoundTheHolders) {
  constexpr std::uint64_t kNodeSize = 24;
  for (unsigned seed = 0; seed < 20; ++seed) {
    RandomHeap random(seed, 150);
    EXPECT_TRUE(holdersOf(random.heap.index()).reachable.value().isWhole);
    const Instances nodes = instancesOf(random.heap.index(), "shop.Node");
    const std::size_t reachable = random.countReachableWithout(0);
    ASSERT_EQ(nodes.largest.size(), reachable) << seed;
    for (const RetainedObject& each : nodes.largest) {
      ASSERT_EQ(each.retainedBytes,
                kNodeSize * (reachable - random.countReachableWithout(each.object.address())))
          << seed;
    }
  }
}

TEST(HeapIndex, GivesTheSameAnswersWithOneTracingThreadAsWithMany) {
  const auto answersWith = [](std::size_t threads) {
    RandomHeap random(1, 100'000);
    heap::HeapIndex& index = random.heap.index({.threads = threads});
    std::vector<std::tuple<Address, std::uint64_t, std::string>> answers;
    for (const Holder& each : holdersOf(index).holders) {
      answers.emplace_back(each.address, each.retainedBytes, each.name);
    }
    for (const RetainedObject& each : findInstances(
                                          index, [](JavaClass /*any*/) { return true; }, 50)
                                          .largest) {
      answers.emplace_back(each.object.address(), each.retainedBytes,
                           std::to_string(each.path.size()));
    }
    for (const ClassCount& each : countObjects(index).classes) {
      answers.emplace_back(each.instances, each.bytes, each.type.name());
    }
    return answers;
  };
  const auto alone = answersWith(1);
  EXPECT_GT(alone.size(), 50U);
  EXPECT_EQ(answersWith(8), alone);
}

}  // namespace
}  // namespace jdump::test
