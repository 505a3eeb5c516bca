#include "hotspot/threads/platform_thread.h"

namespace jdump::hotspot {

PlatformThread::PlatformThread(const ThreadContext& context, Address address)
    : ThreadBase(context), address_(address) {
  facts.name = fmt::format("<thread {:#x}>", address);
  facts.vmAddress = address;
  spi::noteFailure(facts.problems, [&] { readObjectFacts(); });
  spi::noteFailure(facts.problems, [&] { readVmFacts(); });
  facts.osThreadId = context.vm.gaps.readEvidence("the native id of a thread", [&] {
    const std::int32_t id = context.structs.osThreadId(address);
    return id != 0 ? std::optional(id) : std::nullopt;
  });
  if (facts.osThreadId) facts.imageThread = context.vm.process.findThread(*facts.osThreadId);
}

void PlatformThread::readVmFacts() {
  const spi::AddressRange stack = context_.structs.stack(address_);
  if (stack.begin < stack.end) facts.stackSections = {{stack.begin, stack.size()}};
  facts.jniEnv = context_.vm.rules.jniEnv(address_);
}

void PlatformThread::readObjectFacts() {
  const ObjectHeap& heap = context_.heap;
  const Address address = context_.structs.threadObject(heap, address_);
  if (address == 0) return;
  // The object points back to the VM's thread, from just after it is made until the thread ends.
  const auto belongs = [&] {
    const auto back =
        static_cast<Address>(javalib::ThreadObject({heap, address}).object().integer("eetop"));
    return back == address_ || (back == 0 && !heap.mayBeCompacting());
  };
  if (heap.mayBeCompacting() && !spi::probe(belongs).value_or(false)) {
    spi::unavailable("a collection was moving its Thread object");
  }
  if (!belongs()) spi::corrupt("the Thread object at {:#x} is another thread's", address);

  const javalib::ThreadObject object({heap, address});
  facts.object = heap.describe(address);
  facts.id = object.id();
  // A thread that attaches itself runs its own Thread's constructor.
  if (facts.id == 0) return;
  mountedObject_ = context_.structs.mountedObject(heap, address_);
  facts.state = readState(object);
  facts.daemon = object.isDaemon();
  facts.priority = object.priority();
  facts.name = object.name().value_or(facts.name);
}

ThreadState PlatformThread::readState(const javalib::ThreadObject& object) {
  if (mountedObject_ != 0) return spi::kCarrierState;
  const auto suspended = context_.vm.rules.isSuspended(address_);
  if (!suspended) {
    facts.problems.push_back(
        {ProblemKind::Unavailable, "it is not known whether a debugger has suspended it", ""});
  }
  const auto interrupted = object.isInterrupted();
  return stateOf(address_)
      .with(ThreadState::Suspended, suspended.value_or(false))
      .with(ThreadState::Interrupted,
            interrupted ? *interrupted : context_.structs.isInterrupted(address_));
}

// The frames above a mount are the virtual thread's, even while it is still mounting.
std::optional<FrameCursor> PlatformThread::openStack() const {
  if (context_.mayHaveVirtualThreads) {
    auto cursor = openStackOf(address_, FrameCursor::Frozen::Skip);
    const auto reachMount = [&] {
      while (cursor->next()) {
      }
      return cursor->passMount();
    };
    // Where a stack breaks off, what lies above is the thread's own only if it carries nothing.
    if (cursor && (facts.partner ? reachMount() : spi::probe(reachMount).value_or(false)))
      return cursor;
  }
  return openStackOf(address_, FrameCursor::Frozen::Read);
}

}  // namespace jdump::hotspot
