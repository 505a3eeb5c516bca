// The interpreter keeps its state in registers, and compiled code keeps none. Both save it before
// they let the VM throw, or take a dump.
#include "j9/frames/running_thread.h"

#include "runtime/native/native_stack.h"

namespace jdump::j9 {
namespace {

bool reachesBottom(FrameCursor cursor) {
  return spi::probe([&] {
    while (cursor.next()) {
    }
  });
}

// Compiled code runs on the Java stack. Its frame is either whole or, at the method's entry and
// exit, absent.
bool startAtCompiledFrame(const spi::Process& process, const FrameContext& context, Address pc,
                          Address sp, FrameCursor& cursor) {
  const JitCode& code = context.code;
  std::vector<Address> bases;
  for (const Address base : {spi::plusWords(sp, code.siteAt(pc)->frameWords), sp}) {
    const Address caller = context.vm.memory.tryWord(base).value_or(0);
    const bool isCall = code.siteAt(caller) != nullptr &&
                        process.architecture().followsCall(context.vm.memory, caller);
    FrameCursor trial = cursor;
    trial.startCompiled(pc, base);
    if ((isCall || code.returnsToInterpreter(caller)) && reachesBottom(trial) &&
        (bases.empty() || bases.front() != base))
      bases.push_back(base);
  }
  if (bases.size() == 1) cursor.startCompiled(pc, bases.front());
  return bases.size() == 1;
}

}  // namespace

bool findRunningTop(const spi::Process& process, const FrameContext& context,
                    std::int32_t osThreadId, FrameCursor& cursor, JavaStack& stack) {
  const auto giveUp = [&](StackEnd end, std::string_view why, std::string hint) {
    stack.end = end;
    stack.problems.push_back(
        {ProblemKind::Unavailable,
         fmt::format("the top of the stack is unknown: the thread was running{}", why),
         std::move(hint)});
    return false;
  };
  const ImageThread* native = process.findThread(osThreadId);
  if (native == nullptr)
    return giveUp(StackEnd::NoRegisters, ", and the core lacks its registers",
                  "add request=exclusive to the -Xdump option");
  const spi::Architecture& architecture = process.architecture();
  const spi::MachineState last = runtime::topStates(process, *native).back();
  // A site is looked up by the address after its instruction.
  const Address pc = last.registers.at(architecture.pc).value_or(0) + 1;
  if (last.interrupted && context.code.siteAt(pc) != nullptr) {
    return startAtCompiledFrame(process, context, pc,
                                last.registers.at(architecture.sp).value_or(0), cursor) ||
           giveUp(StackEnd::Unreadable, " compiled code whose caller cannot be told", "");
  }
  // Any other thread may be in a helper that saves nothing, even while it blocks.
  const bool hasSaved = process.wasForked() && reachesBottom(cursor);
  return hasSaved || giveUp(StackEnd::Unreadable, " the interpreter or the VM's own code", "");
}

}  // namespace jdump::j9
