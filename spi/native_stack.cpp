#include "spi/native_stack.h"

#include "spi/error_frames.h"
#include "spi/limits.h"

namespace jdump::spi {
namespace {

void addFramesAt(const Process& process, const MachineState& state, bool isSignal,
                 JavaStack& stack) {
  const Address pc = state.registers.at(process.architecture().pc).value_or(0);
  NativeFrame frame{.kind = isSignal ? NativeFrame::Kind::Signal : NativeFrame::Kind::Function,
                    .position = stack.frames.size(),
                    .pc = pc,
                    .stackPointer = state.registers.at(process.architecture().sp),
                    .trust = state.trust};
  // A call can be the last instruction of its function.
  const Address inside = state.interrupted || isSignal ? pc : pc - 1;
  if (const Module* module = process.moduleAt(inside)) {
    frame.module = module->facts().path;
    frame.offset = pc - module->facts().base;
    for (const NativeLocation& location : module->locate(inside)) {
      frame.location = location;
      stack.nativeFrames.push_back(withErrorRole(frame));
    }
  } else {
    stack.nativeFrames.push_back(frame);
  }
}

}  // namespace

std::optional<MachineState> addNativeFrames(const Process& process, MachineState state,
                                            const std::function<bool(Address)>& isGenerated,
                                            JavaStack& stack) {
  while (true) {
    const Address pc = state.registers.at(process.architecture().pc).value_or(0);
    if (ifReadable([&] { return isGenerated(pc); }).value_or(false)) return state;
    const auto caller = attempt([&] {
      if (stack.nativeFrames.size() >= limits::kFrames)
        overLimit("the stack has more than {} native frames", limits::kFrames);
      return process.unwinder().caller(state);
    });
    addFramesAt(process, state, caller && *caller && (*caller)->interrupted, stack);
    if (!caller) stack.nativeFrames.back().callerUnknown = caller.problem();
    if (!caller || !*caller) return std::nullopt;
    state = **caller;
  }
}

std::vector<MachineState> topStates(const Process& process, const ImageThread& thread) {
  std::vector<MachineState> states{process.topFrame(thread)};
  while (states.size() < limits::kDepth) {
    const MachineState& last = states.back();
    if (process.moduleAt(last.registers.at(process.architecture().pc).value_or(0)) == nullptr)
      break;
    const auto caller = ifReadable([&] { return process.unwinder().caller(last); });
    if (!caller || !*caller) break;
    states.push_back(**caller);
  }
  return states;
}

}  // namespace jdump::spi
