#include "j9/threads.h"

#include <algorithm>

#include "j9/thread.h"
#include "javalib/virtual_threads.h"

namespace jdump::j9 {

Threads::Threads(const spi::Process& dumped, const Vm& machine, const ObjectHeap& objects)
    : process(dumped), vm(machine), heap(objects) {
  if (list.problem()) problems.push_back(*list.problem());
  for (const Address address : list.all()) {
    const JavaThread thread(
        *owned_.emplace_back(std::make_unique<Thread>(*this, Thread::Platform{address})));
    byAddress_.emplace(address, thread);
    if (const auto os = spi::ifReadable([&] { return list.osThread(address); });
        os.value_or(0) != 0)
      byAddress_.emplace(*os, thread);
  }
  if (vm.ddr.findMember("J9VMThread::currentContinuation")) addVirtualThreads();
  std::int64_t madeUpId = 0;
  for (const auto& thread : owned_) {
    if (thread->facts().id <= 0 || index.find(thread->facts().id)) thread->renumber(--madeUpId);
    index.add(JavaThread(*thread));
  }
}

Threads::~Threads() = default;

void Threads::addVirtualThreads() {
  std::vector<Address> known;
  std::vector<Address> mounted;
  std::unordered_map<Address, Thread*> carriers;
  for (const auto& thread : owned_) {
    if (thread->facts().object) known.push_back(thread->facts().object->address());
    spi::noteFailure(problems, [&] {
      const Address address = *thread->facts().vmAddress;
      entered_.insert(list.continuation(address));
      if (list.mountedObject(address) != 0)
        carriers.emplace(mounted.emplace_back(list.mountedObject(address)), thread.get());
    });
  }
  const javalib::TrackedThreads tracked =
      javalib::findTrackedThreads(heap, std::move(known), mounted);
  problems.insert(problems.end(), tracked.problems.begin(), tracked.problems.end());

  const auto platformThreads = std::ssize(owned_);
  for (const Address object : tracked.virtualThreads) {
    Thread* carrier = carriers.contains(object) ? carriers.at(object) : nullptr;
    auto thread = std::make_unique<Thread>(*this, Thread::Virtual{object, carrier});
    const auto state = thread->facts().state;
    if (carrier != nullptr || !state || state->has(ThreadState::Alive))
      owned_.push_back(std::move(thread));
  }
  std::sort(owned_.begin() + platformThreads, owned_.end(),
            [](const auto& a, const auto& b) { return a->facts().id < b->facts().id; });
}

std::optional<JavaThread> Threads::running(Address thread) const {
  const auto found = byAddress_.find(thread);
  if (found == byAddress_.end()) return std::nullopt;
  return found->second.mountedThread().value_or(found->second);
}

std::optional<JavaThread> Threads::find(const Monitors::Holder& holder) const {
  return running(holder.thread != 0 ? holder.thread : holder.osThread);
}

}  // namespace jdump::j9
