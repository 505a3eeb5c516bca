#include "runtime/threads/thread_registry.h"

#include <algorithm>

#include "javalib/jdk/virtual_threads.h"

namespace jdump::runtime {

ThreadRegistry::ThreadRegistry(const spi::Heap& heap, spi::VmThreads& vmThreads,
                               const OsThreads& osThreads)
    : heap_(heap), vmThreads_(vmThreads), osThreads_(osThreads) {
  if (const auto problem = vmThreads.listProblem()) problems_.push_back(*problem);
  for (spi::VmThread* inVm : vmThreads.platformThreads()) {
    CoreThread& thread = threads_.emplace_back(*this, *inVm);
    addToIndex(thread);
    byStructure_.emplace(*inVm->facts.vmAddress, thread);
  }
  if (vmThreads.supportsVirtualThreads()) addVirtualThreads();
  if (!problems_.empty()) vmThreads.allowForMissingThreads();
}

void ThreadRegistry::addToIndex(CoreThread& thread) {
  std::int64_t& id = thread.inVm().facts.id;
  if (id <= 0 || index_.find(id)) id = --lastMadeUpId_;
  index_.add(JavaThread(thread));
}

// No VM lists its virtual threads, so they are found through the JDK's thread containers, and on
// their carriers.
void ThreadRegistry::addVirtualThreads() {
  if (heap_.mayBeCompacting()) {
    problems_.push_back(
        {ProblemKind::Unavailable,
         "any virtual threads are missing, since a collection may have been moving them", ""});
    return;
  }
  std::vector<Address> platformObjects;
  std::vector<Address> mountedObjects;
  std::unordered_map<Address, CoreThread*> carriers;
  for (CoreThread& thread : threads_) {
    if (thread.facts().object) platformObjects.push_back(thread.facts().object->address());
    spi::noteFailure(problems_, [&] {
      if (const Address mounted = thread.inVm().mountedObject(); mounted != 0)
        carriers.emplace(mountedObjects.emplace_back(mounted), &thread);
    });
  }
  const javalib::TrackedThreads tracked =
      javalib::findTrackedThreads(heap_, std::move(platformObjects), mountedObjects);
  problems_.insert(problems_.end(), tracked.problems.begin(), tracked.problems.end());

  std::vector<CoreThread*> added;
  for (const Address object : tracked.virtualThreads) {
    const auto carrier = carriers.find(object);
    if (CoreThread* thread =
            addVirtualThread(object, carrier != carriers.end() ? carrier->second : nullptr))
      added.push_back(thread);
  }
  std::sort(added.begin(), added.end(),
            [](const CoreThread* a, const CoreThread* b) { return a->facts().id < b->facts().id; });
  for (CoreThread* thread : added) {
    addToIndex(*thread);
  }
}

/// Null for a virtual thread that has yet to start, or has ended.
CoreThread* ThreadRegistry::addVirtualThread(Address object, CoreThread* carrier) {
  if (carrier == nullptr) {
    const auto state = spi::attempt([&] {
      return javalib::VirtualThreadObject({heap_, object}).unmountedState();
    });
    if (state && !state->has(ThreadState::Alive)) return nullptr;
    return &threads_.emplace_back(*this, vmThreads_.addVirtualThread(object, 0, state));
  }
  backend::ThreadFacts& ofCarrier = carrier->inVm().facts;
  CoreThread& thread = threads_.emplace_back(
      *this, vmThreads_.addVirtualThread(object, *ofCarrier.vmAddress, ThreadState()));
  thread.inVm().facts.partner = JavaThread(*carrier);
  ofCarrier.partner = JavaThread(thread);
  ofCarrier.state = spi::kCarrierState;
  return &thread;
}

std::optional<JavaThread> ThreadRegistry::find(spi::ThreadReference reference) const {
  if (reference.structure == 0) return index_.find(reference.id);
  const auto found = byStructure_.find(reference.structure);
  if (found == byStructure_.end()) return std::nullopt;
  return found->second.mountedThread().value_or(found->second);
}

}  // namespace jdump::runtime
