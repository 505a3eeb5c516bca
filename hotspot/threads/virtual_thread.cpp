#include "hotspot/threads/virtual_thread.h"

namespace jdump::hotspot {

VirtualThread::VirtualThread(const ThreadContext& context, Address object, Address carrier,
                             const Result<ThreadState>& unmountedState,
                             const ReleaseRules::VirtualSuspensions& suspensions)
    : ThreadBase(context), object_(object), carrier_(carrier) {
  facts.isVirtual = true;
  std::optional<std::string> name;
  spi::noteFailure(facts.problems, [&] {
    const javalib::ThreadObject thread({context.heap, object});
    facts.object = context.heap.describe(object);
    facts.id = thread.id();
    name = thread.name();
    facts.daemon = thread.isDaemon();
    facts.priority = thread.priority();
    const ThreadState state = carrier != 0 ? stateOf(carrier) : spi::orThrow(unmountedState);
    const bool isAlive = state.has(ThreadState::Alive);
    facts.state =
        state.with(ThreadState::Interrupted, isAlive && thread.isInterrupted().value_or(false))
            .with(ThreadState::Suspended, isAlive && suspensions.contains(facts.id));
  });
  facts.name = name ? std::move(*name) : fmt::format("<virtual thread {:#x}>", object);
}

std::optional<FrameCursor> VirtualThread::openStack() const {
  const spi::Object continuation = fields().continuation();
  if (continuation.integer("mounted") == 0)
    return FrameCursor(context_.frames, continuation.address());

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
  if (carrier_ == 0 || !spi::probe(isSettled).value_or(true)) {
    spi::unavailable("the virtual thread was being mounted or unmounted");
  }
  return openStackOf(carrier_, FrameCursor::Frozen::Read);
}

Address VirtualThread::findAwaitedMonitor(bool isEntering) const {
  if (carrier_ != 0) return ThreadBase::findAwaitedMonitor(isEntering);
  const auto waiter =
      static_cast<Address>(spi::Object(context_.heap, object_).integer("objectWaiter"));
  return waiter != 0 ? context_.vm.rules.monitorOfWaiter(waiter) : 0;
}

std::vector<Address> VirtualThread::frozenLocks() const {
  if (carrier_ != 0) return {};
  const auto chunks = StackChunk::allOf(context_.heap, fields().continuation().address());
  return chunks.empty() ? std::vector<Address>() : chunks.back().lightLocks(context_.heap);
}

}  // namespace jdump::hotspot
