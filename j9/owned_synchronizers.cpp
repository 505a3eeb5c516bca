// The collector links all ownable synchronizers through a field of its own. A new one is first in
// a list of the thread that made it.
#include "j9/owned_synchronizers.h"

#include <map>
#include <unordered_set>

namespace jdump::j9 {
namespace {

std::vector<Address> headsOfLists(const Threads& threads) {
  const Ddr& ddr = threads.vm.ddr;
  std::vector<Address> heads;
  std::unordered_set<Address> seen;
  for (Address list = ddr.member("MM_GCExtensions::ownableSynchronizerObjectLists")
                          .read(threads.vm.field("gcExtensions"));
       list != 0 && seen.insert(list).second;
       list = ddr.member("MM_OwnableSynchronizerObjectList::_nextList").read(list)) {
    heads.push_back(ddr.member("MM_OwnableSynchronizerObjectList::_head").read(list));
  }
  const Member environment = ddr.member("J9VMThread::gcExtensions");
  const Address toBuffer = ddr.member("MM_EnvironmentBase::_delegate").offset() +
                           ddr.member("MM_EnvironmentDelegate::_gcEnv").offset() +
                           ddr.member("GC_Environment::_ownableSynchronizerObjectBuffer").offset();
  const Member head = ddr.member("MM_OwnableSynchronizerObjectBuffer::_head");
  for (const Address thread : threads.list.all()) {
    const Address buffer = environment.read(thread) != 0
                               ? threads.vm.memory.word(environment.read(thread) + toBuffer)
                               : 0;
    if (buffer != 0) heads.push_back(head.read(buffer));
  }
  return heads;
}

std::optional<JavaThread> ownerOf(const Threads& threads, Address lock) {
  return spi::ifReadable([&] {
           return threads.index.inField({threads.heap, lock}, "exclusiveOwnerThread");
         })
      .value_or(std::nullopt);
}

// The link is declared as a number, for the collector not to follow it. The last one leads to
// itself.
std::vector<Address> searchForOwnedLocks(const Threads& threads) {
  std::vector<Address> owned;
  std::unordered_set<Address> seen;
  for (Address lock : headsOfLists(threads)) {
    while (lock != 0 && seen.insert(lock).second) {
      if (ownerOf(threads, lock)) owned.push_back(lock);
      const spi::Field* link = threads.heap.classOf(lock).findField("ownableSynchronizerLink");
      if (link == nullptr) spi::corrupt("the object at {:#x} is no lock", lock);
      lock = threads.heap.referenceAt(lock + link->offset);
    }
  }
  return owned;
}

}  // namespace

std::vector<OwnedSynchronizer> findOwnedSynchronizers(const Threads& threads) {
  std::map<Address, JavaThread> owners;
  for (const Address lock :
       threads.process.search("held locks", [&] { return searchForOwnedLocks(threads); })) {
    if (const auto owner = ownerOf(threads, lock)) owners.emplace(lock, *owner);
  }
  std::vector<OwnedSynchronizer> owned;
  owned.reserve(owners.size());
  for (const auto& [lock, owner] : owners) {
    owned.push_back({threads.heap.describe(lock), owner});
  }
  return owned;
}

}  // namespace jdump::j9
