#include "hotspot/gc/global_roots.h"

#include <bit>

#include "hotspot/vm/libjvm_symbols.h"
#include "spi/limits.h"

namespace jdump::hotspot {
namespace {

using SlotVisitor = std::function<void(Address slot)>;

/// A block that is not full is the last in use. A free slot has a link, or a marker object.
void forEachSlotInBlocks(const Vm& vm, Address block, const SlotVisitor& visit) {
  const std::uint64_t capacity = vm.tables.constant("JNIHandleBlock::block_size_in_oops");
  const Member slots = vm.tables.member("JNIHandleBlock::_handles");
  for (std::size_t count = 0; block != 0; count += capacity) {
    const std::uint64_t used = vm.tables.member("JNIHandleBlock::_top").read(block);
    if (used > capacity || count > spi::limits::kListLength)
      spi::corrupt("the block of JNI handles at {:#x} is damaged", block);
    for (std::uint64_t i = 0; i < used; ++i) {
      visit(slots.in(block) + i * kWordSize);
    }
    block = used == capacity ? vm.tables.member("JNIHandleBlock::_next").read(block) : 0;
  }
}

// No table describes an OopStorage. One of its words points to an array, which has its capacity,
// its length, a count of users, and then the blocks. A block has 64 slots, a bit for each that is
// in use, and the storage's address.
void forEachSlotInStorage(const Vm& vm, Address storage, const SlotVisitor& visit) {
  constexpr std::int64_t kFirstBlock = 3;
  constexpr std::int64_t kUsedBits = 64;
  constexpr std::int64_t kOwner = 65;
  const auto word = [&](Address base, std::int64_t index) {
    return vm.memory.word(spi::plusWords(base, index));
  };
  const auto isArray = [&](Address array) {
    return std::has_single_bit(word(array, 0)) && word(array, 0) <= spi::limits::kListLength &&
           word(array, 1) <= word(array, 0) &&
           (word(array, 1) == 0 || word(word(array, kFirstBlock), kOwner) == storage);
  };
  for (Address at = storage; at < storage + vm.tables.size("OopStorage"); at += kWordSize) {
    const Address array = vm.memory.word(at);
    if (!spi::probe([&] { return isArray(array); }).value_or(false)) continue;
    for (std::int64_t i = 0; std::cmp_less(i, word(array, 1)); ++i) {
      const Address block = word(array, kFirstBlock + i);
      for (std::uint64_t used = word(block, kUsedBits); used != 0; used &= used - 1) {
        visit(spi::plusWords(block, std::countr_zero(used)));
      }
    }
    return;
  }
  spi::corrupt("there is no storage of handles at {:#x}", storage);
}

/// From JDK 15 the VM keeps its own roots in storages too, and lists the strong ones first. A
/// storage begins with its name.
std::vector<Address> strongStorages(const Vm& vm) {
  constexpr std::int64_t kMostStorages = 32;
  if (vm.rules.feature() < 15) return {};
  const Address list = requireStaticMember(vm.libjvm, "OopStorageSet", "_storages");
  std::vector<Address> storages;
  for (std::int64_t i = 0; i < kMostStorages; ++i) {
    const Address storage = vm.memory.word(spi::plusWords(list, i));
    if (storage == 0) continue;
    if (vm.memory.cString(vm.memory.word(storage)).find("Weak") != std::string::npos) break;
    storages.push_back(storage);
  }
  return storages;
}

}  // namespace

void addGlobalHandles(const Vm& vm, const ObjectHeap& heap, spi::RootList& out) {
  const auto forEachObjectIn = [&](Address handles, const auto& visit) {
    const auto deleted = vm.tables.findMember("JNIHandles::_deleted_handle");
    const SlotVisitor visitSlot = [&](Address slot) {
      const Address object = heap.handleAt(slot);
      if (heap.isObject(object) && (!deleted || object != deleted->read())) visit(object);
    };
    (vm.tables.findSize("OopStorage") ? forEachSlotInStorage : forEachSlotInBlocks)(vm, handles,
                                                                                    visitSlot);
  };
  Address jniHandles = 0;
  out.gaps.readEvidence("the global JNI handles", [&] {
    jniHandles = vm.tables.member("JNIHandles::_global_handles").read();
    forEachObjectIn(jniHandles, [&](Address object) {
      out.add({JavaRoot::Kind::JniGlobal, object});
    });
  });
  out.gaps.readEvidence("the weak JNI handles", [&] {
    forEachObjectIn(vm.tables.member("JNIHandles::_weak_global_handles").read(),
                    [&](Address object) { out.weaklyHeld.push_back(object); });
  });
  out.gaps.readEvidence("the VM's own roots", [&] {
    for (const Address storage : strongStorages(vm)) {
      if (storage == jniHandles) continue;
      forEachSlotInStorage(vm, storage, [&](Address slot) {
        out.add({JavaRoot::Kind::Vm, heap.handleAt(slot)});
      });
    }
  });
}

void addThreadHandles(const Vm& vm, const ObjectHeap& heap, Address thread, spi::RootList& out) {
  const auto add = [&](JavaRoot::Kind kind, Address slot) {
    const Address object = heap.fromRoot(vm.memory.word(slot), InThread{thread, 0});
    if (heap.isObject(object)) out.add({kind, object});
  };
  out.gaps.readEvidence("the JNI handles of a thread", [&] {
    add(JavaRoot::Kind::Vm, vm.tables.member("ThreadShadow::_pending_exception").in(thread));
    forEachSlotInBlocks(vm, vm.tables.member("JavaThread::_active_handles").read(thread),
                        [&](Address slot) { add(JavaRoot::Kind::JniLocal, slot); });
  });
}

}  // namespace jdump::hotspot
