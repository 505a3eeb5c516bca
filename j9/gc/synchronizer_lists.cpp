// The collector links all ownable synchronizers through a field of its own. A new synchronizer
// starts in a list that belongs to the thread that made it.
#include "j9/gc/synchronizer_lists.h"

#include <unordered_set>

namespace jdump::j9 {
namespace {

std::vector<Address> headsOfLists(const Vm& vm, std::span<const Address> threads) {
  const Ddr& ddr = vm.ddr;
  std::vector<Address> heads;
  std::unordered_set<Address> seen;
  for (Address list = ddr.member("MM_GCExtensions::ownableSynchronizerObjectLists")
                          .read(vm.field("gcExtensions"));
       list != 0 && seen.insert(list).second;
       list = ddr.member("MM_OwnableSynchronizerObjectList::_nextList").read(list)) {
    heads.push_back(ddr.member("MM_OwnableSynchronizerObjectList::_head").read(list));
  }
  const Member environment = ddr.member("J9VMThread::gcExtensions");
  const Address toBuffer = ddr.member("MM_EnvironmentBase::_delegate").offset() +
                           ddr.member("MM_EnvironmentDelegate::_gcEnv").offset() +
                           ddr.member("GC_Environment::_ownableSynchronizerObjectBuffer").offset();
  const Member head = ddr.member("MM_OwnableSynchronizerObjectBuffer::_head");
  for (const Address thread : threads) {
    const Address buffer =
        environment.read(thread) != 0 ? vm.memory.word(environment.read(thread) + toBuffer) : 0;
    if (buffer != 0) heads.push_back(head.read(buffer));
  }
  return heads;
}

}  // namespace

// The link is declared as a number, so that the collector does not follow it. The last lock of a
// list links to itself.
std::optional<std::vector<Address>> listLocks(const Vm& vm, const ObjectHeap& heap,
                                              std::span<const Address> threads) {
  // 0.60 still has the field, and makes no lists.
  const auto lists = vm.ddr.findMember("MM_GCExtensions::ownableSynchronizerObjectLists");
  if (!lists || lists->read(vm.field("gcExtensions")) == 0) return std::nullopt;
  // A collection takes the lists apart, and builds them anew.
  if (spi::probe([&] { return isCollecting(vm); }).value_or(false)) return std::nullopt;
  std::vector<Address> locks;
  std::unordered_set<Address> seen;
  for (const Address head : headsOfLists(vm, threads)) {
    Address lock = heap.locationOf(head);
    while (lock != 0 && seen.insert(lock).second) {
      locks.push_back(lock);
      const spi::Field* link = heap.classOf(lock).findField("ownableSynchronizerLink");
      if (link == nullptr) spi::corrupt("the object at {:#x} is no lock", lock);
      lock = heap.referenceAt(lock + link->offset);
    }
  }
  return locks;
}

}  // namespace jdump::j9
