#include "j9/threads/monitors.h"

#include <gtest/gtest.h>

#include "spi/failure.h"
#include "test/j9/vm_image.h"

namespace jdump::test {
namespace {

constexpr Address kLockOwner = 0x123400;

TEST(LockWords, NameAnOwnerOnlyWhileItHoldsTheLock) {
  const std::vector<std::tuple<std::string, std::uint64_t, Address>> cases{
      {"free", 0, 0},
      {"flat", kLockOwner, kLockOwner},
      {"flat, entered three times", kLockOwner | 0x20, kLockOwner},
      {"flat and contended", kLockOwner | 0x2, kLockOwner},
      {"reservable", 0x4, 0},
      {"learning and never taken", 0x8, 0},
      {"reserved and free", kLockOwner | 0x4, 0},
      {"reserved and held", kLockOwner | 0x14, kLockOwner},
      {"learning and free", kLockOwner | 0x38, 0},
      {"learning and held", kLockOwner | 0x58, kLockOwner}};
  for (const auto& [name, bits, owner] : cases) {
    EXPECT_EQ(j9::LockWord::decode(bits).flatOwner, owner) << name;
    EXPECT_EQ(j9::LockWord::decode(bits).inflated, 0U) << name;
  }
}

class J9Monitors : public testing::Test {
 protected:
  Address monitorOf(Address object, Address osOwner) {
    return image.make("J9ThreadAbstractMonitor", {{"userData", object}, {"owner", osOwner}});
  }

  void putInTable(Address node) {
    const Address table =
        image.make("J9HashTable",
                   {{"nodes", image.words({0, node, 0})}, {"tableSize", 3}, {"listNodeSize", 24}});
    image.setInVm({{"monitorTables", image.words({table})}, {"monitorTableCount", 1}});
  }

  j9::Monitors::Holder holderOf(Address object) {
    return j9::Monitors(image.vm(), image.heap()).holderOf(object);
  }

  VmImage image;
  Address wordless = image.javaClass("java/lang/String", -1);
};

TEST_F(J9Monitors, AnInflatedOneHasItsOwnerInTheMonitor) {
  const Address monitor = monitorOf(0, 0x777);
  const Address record = image.make("J9ObjectMonitor", {{"monitor", monitor}});
  const auto holder =
      holderOf(image.object(image.javaClass("Ledger"), static_cast<std::uint32_t>(record | 1)));
  EXPECT_EQ(std::tuple(holder.thread, holder.osThread, holder.monitor),
            std::tuple(0U, 0x777U, monitor));
}

TEST_F(J9Monitors, AnObjectWithoutALockWordHasOneInTheTable) {
  const Address locked = image.object(wordless, 0x999900);
  const Address other = image.object(wordless, 0x999900);
  const Address last = image.make(
      "J9ObjectMonitor", {{"monitor", monitorOf(locked, 0)}, {"alternateLockword", kLockOwner}});
  putInTable(image.make("J9ObjectMonitor", {{"monitor", monitorOf(0x5000, 0)}, {"next", last}}));
  EXPECT_EQ(holderOf(locked).thread, kLockOwner);
  EXPECT_EQ(holderOf(other).thread, 0U);
}

TEST_F(J9Monitors, TheTableMayStillNameAnObjectThatAScavengeHasCopied) {
  const Address copy = image.object(wordless);
  const Address original = image.words({copy | 0x4});
  const Address leftInPlace = image.words({wordless | 0x5});
  const Address field = image.put(littleEndian(original, 4));
  putInTable(image.make("J9ObjectMonitor",
                        {{"monitor", monitorOf(original, 0)}, {"alternateLockword", kLockOwner}}));
  EXPECT_EQ(holderOf(copy).thread, kLockOwner);
  EXPECT_EQ(image.heap().referenceAt(field), copy);
  EXPECT_EQ(image.heap().describe(original).address(), copy);
  EXPECT_EQ(image.heap().locationOf(leftInPlace), leftInPlace);
}

TEST_F(J9Monitors, ATableThatLoopsIsCorrupt) {
  const Address locked = image.object(wordless);
  const Address node = image.make("J9ObjectMonitor", {{"monitor", monitorOf(locked, 0)}});
  image.set(node, "J9ObjectMonitor", {{"next", node}});
  putInTable(node);
  EXPECT_EQ(spi::attempt([&] { return holderOf(locked); }).problem().kind, ProblemKind::Corrupt);
}

}  // namespace
}  // namespace jdump::test
