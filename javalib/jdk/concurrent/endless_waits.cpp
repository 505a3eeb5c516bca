// The heap cannot tell an object whose signaller has gone from one that never had any. The code
// can: nobody is meant to signal what a method makes, waits on, and hands to no other.
#include "javalib/jdk/concurrent/endless_waits.h"

#include <algorithm>

#include "model/method_traits.h"

namespace jdump::javalib {

std::optional<bool> EndlessWaits::isUnshared(const JavaLocation& call,
                                             ReceiverSource source) const {
  const auto [entry, isNew] = known_.try_emplace({call.method.id(), *call.bci, source});
  if (isNew)
    entry->second = gaps_.readDetail("the bytecodes around a wait", [&] {
      return hasUnsharedReceiver(vm_.codeOf(call.method), static_cast<std::size_t>(*call.bci),
                                 source);
    });
  return entry->second;
}

bool EndlessWaits::isInOne(JavaThread thread, const JavaStack& stack) const {
  if (!thread.state().valueOr(ThreadState()).has(ThreadState::WaitingIndefinitely)) return false;
  const auto caller = std::ranges::find_if(stack.frames, [](const StackFrame& frame) {
    return !hasTrait(frame.location.method, Trait::OfJdk);
  });
  if (caller == stack.frames.begin() || caller == stack.frames.end() || !caller->location.bci ||
      !std::prev(caller)->location.method.descriptor().starts_with("()"))
    return false;
  const std::vector<Dependency> waits = thread.briefDependencies();
  if (waits.empty())
    return isUnshared(caller->location, ReceiverSource::NewObject).value_or(false) &&
           thread.awaitsSignal();
  // To join a field's thread, which turns out to be oneself, is a mistake.
  const bool joinsItself =
      waits.front().kind == Dependency::Kind::Join && waits.front().on == thread;
  return joinsItself && isUnshared(caller->location, ReceiverSource::StaticCall).value_or(false);
}

}  // namespace jdump::javalib
