#include "hotspot/virtual_thread.h"

#include "javalib/blocked_stacks.h"

namespace jdump::hotspot {

VirtualThread::VirtualThread(const Threads& threads, Address object, Address carrier,
                             const ReleaseRules::VirtualSuspensions& suspensions)
    : Thread(threads), object_(object), carrier_(carrier) {
  facts_.name = fmt::format("<virtual thread {:#x}>", object);
  facts_.isVirtual = true;
  spi::noteFailure(facts_.problems, [&] {
    const javalib::ThreadObject thread({threads.heap, object});
    facts_.object = threads.heap.describe(object);
    facts_.id = thread.id();
    facts_.name = thread.name().value_or(facts_.name);
    facts_.daemon = thread.isDaemon();
    facts_.priority = thread.priority();
    const ThreadState state = carrier != 0 ? stateOf(carrier) : fields().unmountedState();
    const bool isAlive = state.has(ThreadState::Alive);
    facts_.state =
        state.with(ThreadState::Interrupted, isAlive && thread.isInterrupted().value_or(false))
            .with(ThreadState::Suspended, isAlive && suspensions.contains(facts_.id));
  });
}

std::optional<FrameCursor> VirtualThread::openStack() const {
  const spi::Object continuation = fields().continuation();
  if (continuation.integer("mounted") == 0)
    return FrameCursor(threads_.frames, continuation.address());

  // On its way on or off a carrier, its frames may be in both places, or in neither.
  const auto isSettled = [&] {
    auto cursor = openStackOf(carrier_, FrameCursor::Frozen::Skip);
    if (!cursor) return true;
    const auto top = cursor->next();
    if (!top) return false;
    std::vector<StackFrame> frames;
    std::visit([&](const auto& physical) { physical.describe({}, frames); }, *top);
    if (!frames.empty() && frames.front().location.method.name() == "doYield") return false;
    while (cursor->next()) {
    }
    return cursor->passMount();
  };
  if (carrier_ == 0 || !spi::ifReadable(isSettled).value_or(true)) {
    spi::unavailable("the virtual thread was being mounted or unmounted");
  }
  return openStackOf(carrier_, FrameCursor::Frozen::Read);
}

Address VirtualThread::awaitedMonitor(bool entering) const {
  if (carrier_ != 0) return Thread::awaitedMonitor(entering);
  const auto waiter =
      static_cast<Address>(spi::Object(threads_.heap, object_).integer("objectWaiter"));
  return waiter != 0 ? threads_.vm.rules.monitorOfWaiter(waiter) : 0;
}

std::vector<Address> VirtualThread::frozenLocks() const {
  if (carrier_ != 0) return {};
  const auto chunks = StackChunk::allOf(threads_.heap, fields().continuation().address());
  return chunks.empty() ? std::vector<Address>() : chunks.back().lightLocks(threads_.heap);
}

std::optional<Pinning> VirtualThread::pinning() const {
  if (carrier_ == 0) return std::nullopt;
  const auto monitorsPin = spi::ifReadable([&] { return threads_.monitors.pinVirtualThreads(); });
  return javalib::findPinning(JavaThread(*this), classInitializationWait().has_value(),
                              monitorsPin.value_or(false));
}

}  // namespace jdump::hotspot
