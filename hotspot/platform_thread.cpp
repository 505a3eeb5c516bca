#include "hotspot/platform_thread.h"

namespace jdump::hotspot {

PlatformThread::PlatformThread(const Threads& threads, Address address)
    : Thread(threads), address_(address) {
  facts_.name = fmt::format("<thread {:#x}>", address);
  facts_.vmAddress = address;
  spi::noteFailure(facts_.problems, [&] { readObjectFacts(); });
  spi::noteFailure(facts_.problems, [&] { readVmFacts(); });
}

void PlatformThread::readVmFacts() {
  const spi::AddressRange stack = threads_.list.stack(address_);
  if (stack.begin < stack.end) facts_.stackSections = {{stack.begin, stack.size()}};
  facts_.jniEnv = threads_.vm.rules.jniEnv(address_);
  if (const std::int32_t id = threads_.list.osThreadId(address_); id != 0) {
    facts_.osThreadId = id;
    facts_.imageThread = threads_.vm.process.findThread(id);
  }
}

void PlatformThread::readObjectFacts() {
  const ObjectHeap& heap = threads_.heap;
  const Address address = threads_.list.threadObject(heap, address_);
  if (address == 0) return;
  // The object points back to the VM's thread, from just after it is made until the thread ends.
  const auto belongs = [&] {
    const auto back =
        static_cast<Address>(javalib::ThreadObject({heap, address}).object().integer("eetop"));
    return back == address_ || (back == 0 && !heap.collector().mayBeCompacting);
  };
  if (heap.collector().mayBeCompacting && !spi::ifReadable(belongs).value_or(false)) {
    spi::unavailable("a collection was moving its Thread object");
  }
  if (!belongs()) spi::corrupt("the Thread object at {:#x} is another thread's", address);

  const javalib::ThreadObject object({heap, address});
  facts_.object = heap.describe(address);
  facts_.id = object.id();
  // A thread that attaches itself runs its own Thread's constructor.
  if (facts_.id == 0) return;
  mountedObject_ = threads_.list.mountedObject(heap, address_);
  facts_.state = readState(object);
  facts_.daemon = object.isDaemon();
  facts_.priority = object.priority();
  facts_.name = object.name().value_or(facts_.name);
}

ThreadState PlatformThread::readState(const javalib::ThreadObject& object) {
  if (mountedObject_ != 0) {
    return ThreadState(ThreadState::Alive | ThreadState::Waiting |
                       ThreadState::WaitingIndefinitely);
  }
  const auto suspended = threads_.vm.rules.isSuspended(address_);
  if (!suspended) {
    facts_.problems.push_back(
        {ProblemKind::Unavailable, "it is not known whether a debugger has suspended it", ""});
  }
  const auto interrupted = object.isInterrupted();
  return stateOf(address_)
      .with(ThreadState::Suspended, suspended.value_or(false))
      .with(ThreadState::Interrupted,
            interrupted ? *interrupted : threads_.list.isInterrupted(address_));
}

// The frames above a mount are the virtual thread's, even while it is still mounting.
std::optional<FrameCursor> PlatformThread::openStack() const {
  if (threads_.mayHaveVirtualThreads()) {
    auto cursor = openStackOf(address_, FrameCursor::Frozen::Skip);
    const auto reachMount = [&] {
      while (cursor->next()) {
      }
      return cursor->passMount();
    };
    // Where a stack breaks off, what lies above is the thread's own only if it carries nothing.
    if (cursor && (facts_.partner ? reachMount() : spi::ifReadable(reachMount).value_or(false)))
      return cursor;
  }
  return openStackOf(address_, FrameCursor::Frozen::Read);
}

}  // namespace jdump::hotspot
