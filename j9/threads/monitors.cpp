#include "j9/threads/monitors.h"

#include "j9/vm/release_rules.h"
#include "spi/heap_layout.h"

namespace jdump::j9 {

// While the VM is learning whether to reserve a lock, two bits of the count serve for that.
LockWord LockWord::decode(std::uint64_t bits) {
  constexpr std::uint64_t kInflated = 0x1;
  constexpr std::uint64_t kReserved = 0x4;
  constexpr std::uint64_t kLearning = 0x8;
  if ((bits & kInflated) != 0) return {.inflated = bits & ~kInflated};
  const std::uint64_t count = bits & ((bits & kLearning) != 0 ? 0xc0 : 0xf0);
  const bool isOnlyPromised = (bits & (kReserved | kLearning)) != 0 && count == 0;
  return {.flatOwner = isOnlyPromised ? 0 : bits & ~rules::kFlagBits};
}

// In a compaction, another object's lock word may lie at the address.
Monitors::Holder Monitors::holderOf(Address object) const {
  if (heap_.mayBeCompacting()) throw spi::Failure(spi::objectsMayBeMoving());
  const Address at = lockWordOf(object);
  const LockWord word =
      LockWord::decode(at != 0 ? vm_.memory.unsignedAt(at, vm_.referenceSize) : 0);
  if (word.inflated == 0) return {.thread = word.flatOwner};
  const Address monitor = monitor_.read(word.inflated);
  if (owner_.read(monitor) == rules::kDetachedOwner) {
    const Address continuation =
        vm_.ddr.member("J9ObjectMonitor::ownerContinuation").read(word.inflated);
    const Address thread = vm_.ddr.member("J9VMContinuation::vthread").read(continuation);
    return {.virtualThread = heap_.locationOf(thread), .monitor = monitor};
  }
  return {.osThread = owner_.read(monitor), .monitor = monitor};
}

Address Monitors::lockWordOf(Address object) const {
  const std::int64_t offset = lockOffset_.readSigned(heap_.classOf(object).address());
  if (offset >= 0) return object + static_cast<Address>(offset);
  if (!lockWords_) lockWords_ = readTables();
  const auto found = lockWords_->find(object);
  return found != lockWords_->end() ? found->second : 0;
}

// A node of a table is a J9ObjectMonitor and then a link.
std::unordered_map<Address, Address> Monitors::readTables() const {
  const Ddr& ddr = vm_.ddr;
  const Member object = ddr.member("J9ThreadAbstractMonitor::userData");
  const Member lockWord = ddr.member("J9ObjectMonitor::alternateLockword");
  std::unordered_map<Address, Address> words;
  for (std::uint64_t i = 0; i < vm_.field("monitorTableCount"); ++i) {
    const Address table = vm_.memory.word(vm_.field("monitorTables") + i * kWordSize);
    const Address buckets = ddr.member("J9HashTable::nodes").read(table);
    const Address link = ddr.member("J9HashTable::listNodeSize").read(table) - kWordSize;
    const Address end = buckets + ddr.member("J9HashTable::tableSize").read(table) * kWordSize;
    for (Address bucket = buckets; bucket < end; bucket += kWordSize) {
      for (Address node = vm_.memory.word(bucket); node != 0; node = vm_.memory.word(node + link)) {
        if (!words.emplace(heap_.locationOf(object.read(monitor_.read(node))), lockWord.in(node))
                 .second)
          spi::corrupt("the table of monitors loops");
      }
    }
  }
  return words;
}

}  // namespace jdump::j9
