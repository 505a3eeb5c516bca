#include "hotspot/threads.h"

#include "hotspot/platform_thread.h"

namespace jdump::hotspot {
namespace {

template <typename Key>
std::optional<JavaThread> lookUp(const std::unordered_map<Key, JavaThread>& threads, Key key) {
  const auto found = threads.find(key);
  return found != threads.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

Threads::Threads(const Vm& machine, const ObjectHeap& objects) : vm(machine), heap(objects) {
  std::int64_t madeUpId = 0;
  for (const Address address : list.all()) {
    auto& thread = *platformThreads_.emplace_back(std::make_unique<PlatformThread>(*this, address));
    if (thread.facts().id <= 0 || byId_.contains(thread.facts().id)) thread.renumber(--madeUpId);
    const JavaThread handle = handles_.emplace_back(thread);
    byAddress_.emplace(address, handle);
    byId_.emplace(handle.id(), handle);
  }
}

Threads::~Threads() = default;

std::optional<JavaThread> Threads::find(const LockOwner& owner) const {
  return owner.thread != 0 ? lookUp(byAddress_, owner.thread) : lookUp(byId_, owner.id);
}

std::optional<JavaThread> Threads::find(const javalib::ThreadObject& object) const {
  return lookUp(byId_, object.id());
}

std::vector<Address> Threads::roots() const {
  std::vector<Address> roots;
  for (const auto& thread : platformThreads_) {
    thread->addReferences(roots);
  }
  return roots;
}

}  // namespace jdump::hotspot
