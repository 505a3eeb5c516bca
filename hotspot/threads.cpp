#include "hotspot/threads.h"

#include <algorithm>

#include "hotspot/platform_thread.h"
#include "hotspot/virtual_thread.h"

namespace jdump::hotspot {

Threads::Threads(const Vm& machine, const ObjectHeap& objects) : vm(machine), heap(objects) {
  if (list.problem()) problems_.push_back(*list.problem());
  for (const Address address : list.all()) {
    auto& thread = *platformThreads_.emplace_back(std::make_unique<PlatformThread>(*this, address));
    add(thread);
    byAddress_.emplace(address, thread);
  }
  if (vm.tables.has("JavaThread::_vthread")) addVirtualThreads();
}

Threads::~Threads() = default;

void Threads::add(Thread& thread) {
  if (thread.facts().id <= 0 || index_.find(thread.facts().id)) thread.renumber(--madeUpId_);
  index_.add(JavaThread(thread));
}

void Threads::addVirtualThreads() {
  if (heap.collector().mayBeCompacting) {
    problems_.push_back(
        {ProblemKind::Unavailable,
         "any virtual threads are missing, since a collection may have been moving them", ""});
    return;
  }
  std::vector<Address> known;
  std::vector<Address> mounted;
  std::unordered_map<Address, PlatformThread*> carriers;
  for (const auto& thread : platformThreads_) {
    if (thread->facts().object) known.push_back(thread->facts().object->address());
    if (thread->mountedObject() == 0) continue;
    mounted.push_back(thread->mountedObject());
    carriers.emplace(thread->mountedObject(), thread.get());
  }
  const auto [objects, problems] = javalib::findTrackedThreads(heap, std::move(known), mounted);
  problems_.insert(problems_.end(), problems.begin(), problems.end());
  if (objects.empty()) return;

  const auto suspensions = spi::ifReadable([&] {
                             return vm.rules.virtualSuspensions(vm.libjvm);
                           }).value_or(ReleaseRules::VirtualSuspensions());
  for (const Address object : objects) {
    const auto carrier = carriers.find(object);
    const bool isMounted = carrier != carriers.end();
    auto thread = std::make_unique<VirtualThread>(
        *this, object, isMounted ? *carrier->second->facts().vmAddress : 0, suspensions);
    if (isMounted) {
      thread->pairWith(JavaThread(*carrier->second));
      carrier->second->pairWith(JavaThread(*thread));
    }
    const auto state = thread->facts().state;
    if (isMounted || !state || state->has(ThreadState::Alive))
      virtualThreads_.push_back(std::move(thread));
  }
  std::sort(virtualThreads_.begin(), virtualThreads_.end(),
            [](const auto& a, const auto& b) { return a->facts().id < b->facts().id; });
  for (const auto& thread : virtualThreads_) {
    add(*thread);
  }
}

std::optional<JavaThread> Threads::find(const LockOwner& owner) const {
  if (owner.thread == 0) return index_.find(owner.id);
  const auto found = byAddress_.find(owner.thread);
  if (found == byAddress_.end()) return std::nullopt;
  return found->second.mountedThread().value_or(found->second);
}

std::unordered_map<Address, std::int64_t> Threads::frozenLocks() const {
  std::unordered_map<Address, std::int64_t> owners;
  for (const auto& thread : virtualThreads_) {
    const auto locks = spi::ifReadable([&] { return thread->frozenLocks(); });
    for (const Address object : locks.value_or(std::vector<Address>())) {
      owners.emplace(object, thread->facts().id);
    }
  }
  return owners;
}

std::vector<Address> Threads::roots() const {
  std::vector<Address> roots;
  for (const auto& thread : platformThreads_) {
    thread->addReferences(roots);
  }
  for (const auto& thread : virtualThreads_) {
    thread->addReferences(roots);
  }
  return roots;
}

}  // namespace jdump::hotspot
