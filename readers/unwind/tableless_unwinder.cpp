#include "readers/unwind/tableless_unwinder.h"

#include "spi/failure.h"

namespace jdump::readers {
namespace {

using MaybeCaller = std::optional<spi::MachineState>;
using spi::CodeExit;

constexpr Address kLargestFrame = 1 << 20;
constexpr Address kStackAlignment = 16;

spi::AddressRange rangeOf(const spi::Module& module) {
  return {module.facts().base, module.facts().end};
}

}  // namespace

MaybeCaller TablelessUnwinder::beforeSignal(const spi::MachineState& frame) const {
  const spi::Architecture::SignalFrame& layout = architecture_.signalFrame;
  std::string code(layout.returnCode.size(), '\0');
  const auto sp = frame.registers.at(architecture_.sp);
  const Address pc = frame.registers.at(architecture_.pc).value_or(0);
  if (!sp || memory_.tryRead(pc, std::as_writable_bytes(std::span(code))) ||
      code != layout.returnCode)
    return std::nullopt;
  spi::MachineState interrupted{.registers = {}, .interrupted = true, .trust = FrameTrust::Exact};
  Address slot = *sp + layout.registersOffset;
  for (const std::size_t number : layout.registers) {
    interrupted.registers.at(number) = memory_.tryWord(std::exchange(slot, slot + spi::kWordSize));
    if (!interrupted.registers.at(number)) return std::nullopt;
  }
  return interrupted;
}

MaybeCaller TablelessUnwinder::guessCaller(const spi::MachineState& frame,
                                           const spi::Module* module) const {
  MaybeCaller caller;
  if (module != nullptr && !frame.interrupted) caller = byPrologue(frame, *module);
  if (module != nullptr && !caller) caller = byEpilogue(frame, *module);
  if (!caller && frame.interrupted) caller = asJustCalled(frame);
  return caller ? caller : byFramePointer(frame);
}

MaybeCaller TablelessUnwinder::checked(const spi::Registers& registers, FrameTrust trust) const {
  const Address pc = registers.at(architecture_.pc).value_or(0) & ~signatureBits_;
  if (!registers.at(architecture_.sp) || !architecture_.followsCall(memory_, pc))
    return std::nullopt;
  spi::MachineState caller{.registers = {}, .trust = trust};
  caller.registers.at(architecture_.pc) = pc;
  caller.registers.at(architecture_.sp) = registers.at(architecture_.sp);
  for (const std::size_t number : architecture_.calleeSaved) {
    caller.registers.at(number) = registers.at(number);
  }
  return caller;
}

// This serves functions that never return, such as abort(). The code is followed from the
// function's start to the frame's call, on a stack that is nowhere, with a mark in each register.
// Where the marks then lie on that stack, the caller's registers lie on the real one.
MaybeCaller TablelessUnwinder::byPrologue(const spi::MachineState& frame,
                                          const spi::Module& module) const {
  constexpr Address kCallerSp = 1ULL << 62;
  constexpr Address kFirstMark = 1ULL << 61;
  const Address pc = frame.registers.at(architecture_.pc).value_or(0);
  const Address sp = frame.registers.at(architecture_.sp).value_or(0);
  const auto& name = module.locate(pc - 1).back().function;
  const auto start = name ? spi::probe([&] { return module.exportedSymbol(*name); }) : std::nullopt;
  if (!start || *start >= pc) return std::nullopt;

  spi::Registers marked;
  for (const std::size_t number : architecture_.calleeSaved) {
    marked.at(number) = kFirstMark + number;
  }
  const auto link = architecture_.linkRegister;
  if (link) marked.at(*link) = kFirstMark + architecture_.pc;
  marked.at(architecture_.pc) = *start;
  marked.at(architecture_.sp) = kCallerSp - (link ? 0 : spi::kWordSize);

  MaybeCaller caller;
  const auto visit = [&](const CodeExit& exit) {
    if (exit.kind != CodeExit::Kind::Call || exit.registers.at(architecture_.pc) != pc)
      return false;
    const Address size = kCallerSp - exit.registers.at(architecture_.sp).value_or(0);
    if (size == 0 || size > kLargestFrame) return true;
    spi::Registers registers = frame.registers;
    registers.at(architecture_.sp) = sp + size;
    registers.at(architecture_.pc) =
        link ? std::nullopt : memory_.tryWord(sp + size - spi::kWordSize);
    for (Address offset = 0; offset < size; offset += spi::kWordSize) {
      const Address number = exit.stackWord(kCallerSp - size + offset).value_or(0) - kFirstMark;
      if (number < registers.size()) registers.at(number) = memory_.tryWord(sp + offset);
    }
    caller = checked(registers, FrameTrust::Scan);
    return true;
  };
  architecture_.followCode({memory_, marked, rangeOf(module), signatureBits_, visit});
  return caller;
}

// After a call that never returns, the code runs on into the next function. That one's return
// leaves the stack pointer unaligned, or has no known target.
MaybeCaller TablelessUnwinder::byEpilogue(const spi::MachineState& frame,
                                          const spi::Module& module) const {
  const Address sp = frame.registers.at(architecture_.sp).value_or(0);
  MaybeCaller caller;
  const auto visit = [&](const CodeExit& exit) {
    const Address callerSp = exit.registers.at(architecture_.sp).value_or(0);
    if (exit.kind == CodeExit::Kind::Return && callerSp % kStackAlignment == 0 &&
        callerSp - sp <= kLargestFrame && (callerSp != sp || frame.interrupted))
      caller = checked(exit.registers, FrameTrust::Scan);
    return caller.has_value();
  };
  architecture_.followCode({memory_, frame.registers, rangeOf(module), signatureBits_, visit});
  return caller;
}

// As after a call through a bad pointer.
MaybeCaller TablelessUnwinder::asJustCalled(const spi::MachineState& frame) const {
  const auto word = [&](Address at) { return memory_.tryWord(at); };
  return checked(architecture_.afterReturn(frame.registers, word), FrameTrust::Scan);
}

// On AArch64 the pair may lie anywhere in its frame, so the stack pointer is only a lower bound.
MaybeCaller TablelessUnwinder::byFramePointer(const spi::MachineState& frame) const {
  const Address fp = frame.registers.at(architecture_.fp).value_or(0);
  if (fp - frame.registers.at(architecture_.sp).value_or(0) > kLargestFrame) return std::nullopt;
  spi::Registers registers;
  registers.at(architecture_.fp) = memory_.tryWord(fp);
  registers.at(architecture_.pc) = memory_.tryWord(fp + spi::kWordSize);
  registers.at(architecture_.sp) = fp + 2 * spi::kWordSize;
  return checked(registers, FrameTrust::FramePointer);
}

}  // namespace jdump::readers
