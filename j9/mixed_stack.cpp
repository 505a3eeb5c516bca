// The two stacks are apart. For each call into Java, the native function that made it holds a
// J9VMEntryLocalStorage in its frame, and so lies just below that call's Java frames.
#include "j9/mixed_stack.h"

#include "spi/native_stack.h"

namespace jdump::j9 {

void addNativeFrames(const Threads& threads, Address thread, const ImageThread& native,
                     std::span<const std::size_t> callIns, JavaStack& stack) {
  const spi::Process& process = threads.process;
  const FrameContext& context = threads.frames;
  JavaStack unwound;
  const auto isCompiled = [&](Address pc) { return context.code.siteAt(pc) != nullptr; };
  const auto stop = spi::addNativeFrames(process, process.topFrame(native), isCompiled, unwound);
  std::vector<NativeFrame>& frames = stack.nativeFrames = std::move(unwound.nativeFrames);
  if (stop && !frames.empty() && !stop->interrupted)
    frames.back().callerUnknown = {ProblemKind::Unavailable, "compiled code has no unwind table",
                                   ""};

  Address entry = spi::ifReadable([&] {
                    return threads.vm.ddr.member("J9VMThread::entryLocalStorage").read(thread);
                  }).value_or(0);
  // A handler that interrupted compiled code runs on the Java stack, whose addresses tell nothing.
  if (stop) entry = 0;
  std::size_t position = 0;
  for (auto frame = frames.begin(); frame != frames.end(); ++frame) {
    const auto caller = std::find_if(frame, frames.end(), [&](const NativeFrame& other) {
      return other.stackPointer != frame->stackPointer;
    });
    if (entry != 0 && caller != frames.end() && caller->stackPointer > entry) {
      position = callIns.empty() ? stack.frames.size() : callIns.front();
      callIns = callIns.subspan(callIns.empty() ? 0 : 1);
      entry = threads.vm.memory.tryWord(context.entryPrevious.in(entry)).value_or(0);
    }
    frame->position = position;
  }
}

}  // namespace jdump::j9
