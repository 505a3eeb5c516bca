#include "hotspot/code/instructions.h"

#include "spi/failure.h"
#include "spi/memory.h"

namespace jdump::hotspot {
namespace {

enum Opcode : std::uint8_t {
  Aload = 25,
  Aload0 = 42,
  Aload3 = 45,
  Istore = 54,
  Astore = 58,
  Istore0 = 59,
  Astore3 = 78,
  Iinc = 132,
  Ifeq = 153,
  Goto = 167,
  Jsr = 168,
  Ret = 169,
  Tableswitch = 170,
  Lookupswitch = 171,
  Ireturn = 172,
  Return = 177,
  Athrow = 191,
  Wide = 196,
  Ifnull = 198,
  Ifnonnull = 199,
  GotoW = 200,
  JsrW = 201,
  // The rest are HotSpot's own.
  FastAload0 = 220,
  FastFaccess0 = 223,
  FastLinearswitch = 228,
  FastBinaryswitch = 229,
  ReturnRegisterFinalizer = 232,
  NofastAload0 = 236,
};

// By opcode, forty to a row; 0 where it varies, or for a breakpoint. An opcode of HotSpot's that
// stands for two instructions leaves the second in place, and so counts as the first.
constexpr std::string_view kLengths =
    "1111111111111111232332222211111111111111"
    "1111111111111122222111111111111111111111"
    "1111111111111111111111111111111111111111"
    "1111111111113111111111111111111113333333"
    "3333333332001111113333333553231133110433"
    "55033333333333333333111122230023133312";

class InstructionDecoder {
 public:
  InstructionDecoder(const std::string& code, std::size_t at) : code_(code), at_(at) {}

  spi::Instruction decode() && {
    const std::uint8_t opcode = byteAt(at_);
    result_.opcode = opcode;
    if (opcode == Wide) {
      const std::uint8_t widened = byteAt(at_ + 1);
      if (widened != Ret) result_.next = at_ + (widened == Iinc ? 6 : 4);
      const auto slot = static_cast<std::uint16_t>(signedAt(at_ + 2, 2));
      if (widened == Aload) result_.loadsReference = slot;
      if (widened >= Istore && widened <= Astore) store(widened - Istore, slot);
    } else if (opcode == Tableswitch || opcode == Lookupswitch || opcode == FastLinearswitch ||
               opcode == FastBinaryswitch) {
      decodeSwitch(opcode == Tableswitch);
    } else {
      decodeFixed(opcode);
    }
    return std::move(result_);
  }

 private:
  std::uint8_t byteAt(std::size_t at) const {
    if (at >= code_.size()) spi::corrupt("a method's bytecodes run past their end");
    return static_cast<std::uint8_t>(code_[at]);
  }

  std::int64_t signedAt(std::size_t at, std::size_t size) const {
    std::uint64_t value = 0;
    for (std::size_t i = 0; i < size; ++i) {
      value = value << 8 | byteAt(at + i);
    }
    return spi::signExtended(value, 8 * size);
  }

  void jumpBy(std::size_t offsetAt, std::size_t size) {
    result_.jumps.push_back(at_ + static_cast<std::size_t>(signedAt(offsetAt, size)));
  }

  /// The types are in the order of their opcodes: int, long, float, double, reference.
  void store(int type, std::size_t slot) {
    result_.stores = slot;
    result_.storesTwoSlots = type == 1 || type == 3;
    result_.storesReference = type == 4;
  }

  void decodeSwitch(bool isTable) {
    const std::size_t table = spi::alignUp(at_ + 1, 4);
    jumpBy(table, 4);
    const std::int64_t first = signedAt(table + 4, 4);
    const std::int64_t cases = isTable ? signedAt(table + 8, 4) - first + 1 : first;
    for (std::int64_t i = 0; i < cases; ++i) {
      jumpBy(table + 12 + static_cast<std::size_t>(i) * (isTable ? 4 : 8), 4);
    }
  }

  // A subroutine is taken to return to after each call of it, with the locals as they were.
  void decodeFixed(std::uint8_t opcode) {
    if (opcode >= kLengths.size() || kLengths[opcode] == '0')
      spi::unavailable("a method has the unknown bytecode {}", opcode);
    const bool ends = (opcode >= Ireturn && opcode <= Return) || opcode == Athrow ||
                      opcode == Ret || opcode == Goto || opcode == GotoW ||
                      opcode == ReturnRegisterFinalizer;
    if (!ends) result_.next = at_ + static_cast<std::size_t>(kLengths[opcode] - '0');
    if ((opcode >= Ifeq && opcode <= Jsr) || opcode == Ifnull || opcode == Ifnonnull)
      jumpBy(at_ + 1, 2);
    if (opcode == GotoW || opcode == JsrW) jumpBy(at_ + 1, 4);
    decodeUseOfLocal(opcode);
  }

  void decodeUseOfLocal(std::uint8_t opcode) {
    if (opcode == Aload) result_.loadsReference = byteAt(at_ + 1);
    if (opcode >= Aload0 && opcode <= Aload3) result_.loadsReference = opcode - Aload0;
    if ((opcode >= FastAload0 && opcode <= FastFaccess0) || opcode == NofastAload0)
      result_.loadsReference = 0;
    if (opcode >= Istore && opcode <= Astore) store(opcode - Istore, byteAt(at_ + 1));
    if (opcode >= Istore0 && opcode <= Astore3)
      store((opcode - Istore0) / 4, static_cast<std::size_t>((opcode - Istore0) % 4));
  }

  const std::string& code_;
  std::size_t at_;
  spi::Instruction result_;
};

}  // namespace

spi::Instruction instructionAt(const std::string& code, std::size_t bci) {
  return InstructionDecoder(code, bci).decode();
}

}  // namespace jdump::hotspot
