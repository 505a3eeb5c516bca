#include "hotspot/threads/thread_base.h"

#include "hotspot/frames/frame_roots.h"
#include "hotspot/frames/mixed_stack.h"
#include "hotspot/gc/global_roots.h"
#include "javalib/jdk/thread_object.h"
#include "runtime/threads/stack_walk.h"

namespace jdump::hotspot {

ThreadState ThreadBase::stateOf(Address javaThread) const {
  const ThreadStructs& structs = context_.structs;
  const ThreadState recorded =
      javalib::ThreadObject({context_.heap, structs.threadObject(context_.heap, javaThread)})
          .status();
  return recorded.with(ThreadState::InNative,
                       structs.activity(javaThread) == ThreadStructs::Activity::InNative);
}

std::optional<FrameCursor> ThreadBase::openStackOf(Address javaThread,
                                                   FrameCursor::Frozen frozen) const {
  const auto top = context_.structs.stackTop(context_.frames, javaThread);
  if (!top) return std::nullopt;
  return FrameCursor(context_.frames, {javaThread, context_.structs.stack(javaThread)}, *top,
                     frozen);
}

JavaStack ThreadBase::walkStack(StackDetail detail, const ImageThread* osThread) const {
  std::optional<FrameCursor> cursor;
  const auto open = [&](JavaStack& stack) {
    if (osThread != nullptr) addTopNativeFrames(context_.frames, *osThread, stack);
    auto opened = openStack();
    if (!opened) {
      stack.end = StackEnd::NoRegisters;
      stack.problems.push_back({ProblemKind::Unavailable,
                                "the thread was running, and the core lacks its registers", ""});
      return false;
    }
    cursor.emplace(std::move(*opened));
    if (detail.nativeFrames)
      cursor->observe([&](const FrameCursor::PassedStub& passed) {
        addPassedStub(context_.frames, passed, stack);
      });
    return true;
  };
  return runtime::walkStack(detail, [&](JavaStack& stack) {
    if (!cursor && !open(stack)) return false;
    const auto frame = cursor->next();
    if (frame)
      std::visit([&](const auto& physical) { physical.describe(detail, stack.frames); }, *frame);
    return frame.has_value();
  });
}

void ThreadBase::addRoots(spi::RootList& out) const {
  out.gaps.readEvidence("the frames of a thread", [&] {
    auto cursor = openStack();
    if (!cursor) spi::unavailable("it was running, and the core lacks its registers");
    addFrameRoots(*cursor, out);
    if (host() == 0 || (context_.structs.hasAnchoredFrame(host()) &&
                        context_.structs.activity(host()) != ThreadStructs::Activity::InJava))
      return;
    const auto top = context_.structs.stackTop(context_.frames, host());
    const ImageThread* running =
        context_.vm.process.findThread(context_.structs.osThreadId(host()));
    if (top && (top->running || top->frame) && running != nullptr)
      addGuessedRoots(context_.frames, {host(), context_.structs.stack(host())}, *top, *running,
                      out);
  });
  if (host() != 0) addThreadHandles(context_.vm, context_.heap, host(), out);
}

Address ThreadBase::findAwaitedMonitor(bool isEntering) const {
  // A thread that has been notified is blocked, but still in wait().
  const Address pending = isEntering ? context_.monitors.pending(host()) : 0;
  return pending != 0 ? pending : context_.monitors.awaited(host());
}

std::optional<spi::AwaitedMonitor> ThreadBase::awaitedMonitor(bool isEntering) const {
  const Address monitor = findAwaitedMonitor(isEntering);
  const Address object = monitor != 0 ? context_.monitors.objectOf(monitor) : 0;
  if (object == 0) return std::nullopt;
  return spi::AwaitedMonitor{object, context_.monitors.ownerOfMonitor(monitor), monitor};
}

// A thread that waits for a class's initialisation counts as runnable.
std::optional<spi::AwaitedClass> ThreadBase::awaitedClass() const {
  if (!facts.state->has(ThreadState::Runnable)) return std::nullopt;
  const auto awaited = context_.classInitializations.awaitedBy(host());
  if (!awaited) return std::nullopt;
  return spi::AwaitedClass{context_.heap.classes().at(awaited->klass).mirror(),
                           {.structure = awaited->thread}};
}

}  // namespace jdump::hotspot
