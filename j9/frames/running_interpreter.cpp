// The interpreter is C++, and saves its state in the thread only before a call that needs it. Until
// then the state is wherever its compiler chose: in registers, or in its native frames.
#include "j9/frames/running_interpreter.h"

#include <algorithm>
#include <array>
#include <set>

namespace jdump::j9 {
namespace {

using NativeFrames = std::span<const spi::MachineState>;

/// The words of the native stack from the newest of `frames` up to `end`.
std::vector<Address> wordsOfFrames(const spi::Process& process, NativeFrames frames, Address end) {
  constexpr Address kLargestFrame = 16 << 10;
  const Address begin = frames.front().registers.at(process.architecture().sp).value_or(0);
  std::vector<Address> words;
  for (Address at = std::max(begin, end - kLargestFrame); at < end; at += kWordSize) {
    words.push_back(process.memory().tryWord(at).value_or(0));
  }
  return words;
}

/// Gives `state`, which has its method and arguments, a pc and a stack pointer that fit them.
std::optional<FrameCursor> topInBytecodes(const FrameContext& context, StackState state,
                                          const spi::MachineState& loop,
                                          std::vector<Address> values) {
  constexpr Address kMostOperandBytes = 512;
  const Method& method = context.methods.at(state.literals);
  const auto isPc = [&](Address value) { return value - method.bytecodes < method.code.size(); };
  std::set<Address> pcs;
  for (const auto& each : loop.registers) {
    values.push_back(each.value_or(0));
    if (isPc(values.back())) pcs.insert(values.back());
  }
  const Address base = spi::plusWords(state.arguments, -method.localWords);
  const auto sp = std::ranges::find_if(
      values, [&](Address value) { return base - kWordSize - value < kMostOperandBytes; });
  if (sp == values.end() || std::ranges::none_of(values, isPc)) return std::nullopt;
  state.sp = *sp;
  // A pc before the first bytecode gives a frame without a line.
  state.pc = pcs.size() == 1 ? *pcs.begin() : method.bytecodes - 1;
  return ifItReachesBottom({context, state});
}

}  // namespace

// The interpreter's object, in the frame that the glue called, begins with the VM, the thread, and
// the newest Java frame's arguments and method.
std::optional<FrameCursor> findInterpreterTop(const spi::Process& process,
                                              const FrameContext& context,
                                              const RunningThread& thread,
                                              NativeFrames nativeFrames, Address glueSp) {
  constexpr Address kMostPushedBytes = 4096;
  if (nativeFrames.empty()) return std::nullopt;
  const std::vector<Address> words = wordsOfFrames(process, nativeFrames.last(1), glueSp);
  const std::array head{context.vm.address, thread.structure};
  const auto object = std::search(words.begin(), words.end(), head.begin(), head.end());
  if (words.end() - object < 4) return std::nullopt;
  StackState state = thread.saved;
  state.arguments = object[2];
  state.literals = object[3];
  // Before it calls a native method it saves its state, to which the VM may add frames.
  if (state.literals < kMostPushedBytes)
    return thread.saved.sp <= state.arguments ? ifAtSpecialFrame({context, thread.saved})
                                              : std::nullopt;
  // Its loop is in the frame that the glue called, or in the next.
  const NativeFrames loop = nativeFrames.last(std::min<std::size_t>(nativeFrames.size(), 2));
  return topInBytecodes(context, state, loop.front(), wordsOfFrames(process, loop, glueSp));
}

}  // namespace jdump::j9
