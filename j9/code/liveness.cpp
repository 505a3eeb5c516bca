// A ROM method has the JVM's bytecodes at their own offsets, with little-endian operands, without
// subroutines, and with codes of its own for wide instructions, returns and some calls.
#include "j9/code/liveness.h"

#include <vector>

namespace jdump::j9 {
namespace {

struct Instruction {
  std::size_t length = 1;
  std::optional<std::uint64_t> loadsReference = {};
  std::optional<std::uint64_t> stores = {};
  bool goesOn = true;
  std::vector<std::int64_t> jumps = {};
};

class BytecodeDecoder {
 public:
  BytecodeDecoder(std::string_view code, std::size_t bci)
      : code_(code), bci_(bci), op_(number(0, 1)) {}

  Instruction decode() const {
    if (isIn(21, 25) || isIn(217, 221))
      return local(op_ == 25 || op_ == 221 ? &Instruction::loadsReference : nullptr);
    if (isIn(54, 58) || isIn(222, 226)) return local(&Instruction::stores);
    if (isIn(42, 45) || op_ == 215) return {.loadsReference = op_ == 215 ? 0 : op_ - 42};
    if (isIn(59, 78)) return {.stores = (op_ - 59) % 4};
    if (isIn(153, 167) || isIn(198, 199))
      return {.length = 3, .goesOn = op_ != 167, .jumps = {jump(1, 2)}};
    if (op_ == 200) return {.goesOn = false, .jumps = {jump(1, 4)}};
    if (isIn(170, 171)) return decodeSwitch();
    // A breakpoint hides the instruction that it has replaced.
    if (op_ == 202) return {.goesOn = false};
    if (isIn(172, 177) || op_ == 191 || isIn(228, 229) || isIn(236, 239)) return {.goesOn = false};
    return {.length = plainLength()};
  }

 private:
  bool isIn(std::uint64_t first, std::uint64_t last) const { return op_ >= first && op_ <= last; }

  std::uint64_t number(std::size_t offset, std::size_t size) const {
    if (bci_ + offset + size > code_.size())
      spi::corrupt("a method's bytecodes run past their end");
    return spi::littleEndian(std::as_bytes(std::span(code_).subspan(bci_ + offset, size)));
  }

  std::int64_t jump(std::size_t offset, std::size_t size) const {
    return spi::signExtended(number(offset, size), 8 * size);
  }

  Instruction local(std::optional<std::uint64_t> Instruction::*effect) const {
    const bool isWide = op_ > 200;
    Instruction instruction{.length = isWide ? 4U : 2U};
    if (effect != nullptr) instruction.*effect = number(1, isWide ? 2 : 1);
    return instruction;
  }

  Instruction decodeSwitch() const {
    const std::size_t table = 4 - bci_ % 4;
    const bool isDense = op_ == 170;
    const std::int64_t cases =
        isDense ? jump(table + 8, 4) - jump(table + 4, 4) + 1 : jump(table + 4, 4);
    Instruction instruction{.goesOn = false, .jumps = {jump(table, 4)}};
    for (std::size_t i = 0; static_cast<std::int64_t>(i) < cases; ++i) {
      instruction.jumps.push_back(jump(table + 12 + i * (isDense ? 4 : 8), 4));
    }
    return instruction;
  }

  std::size_t plainLength() const {
    if (op_ == 16 || op_ == 18 || op_ == 188 || op_ == 231) return 2;
    if (op_ == 197 || op_ == 213) return op_ == 197 ? 4 : 6;
    const bool hasIndex = op_ == 17 || isIn(19, 20) || op_ == 132 || isIn(178, 187) || op_ == 189 ||
                          isIn(192, 193) || op_ == 216 || isIn(232, 235) || op_ == 249;
    return hasIndex ? 3 : 1;
  }

  std::string_view code_;
  std::size_t bci_;
  std::uint64_t op_;
};

}  // namespace

bool isReadLater(std::string_view code, std::span<const javalib::ExceptionHandler> handlers,
                 std::size_t bci, std::uint32_t slot) {
  std::vector<bool> seen(code.size());
  for (std::vector<std::size_t> pending{bci}; !pending.empty();) {
    const std::size_t at = pending.back();
    pending.pop_back();
    if (at >= code.size() || seen[at]) continue;
    seen[at] = true;
    const Instruction instruction = BytecodeDecoder(code, at).decode();
    if (instruction.loadsReference == slot) return true;
    if (instruction.stores == slot) continue;
    if (instruction.goesOn) pending.push_back(at + instruction.length);
    for (const std::int64_t distance : instruction.jumps) {
      pending.push_back(at + static_cast<std::size_t>(distance));
    }
    for (const javalib::ExceptionHandler& handler : handlers) {
      if (handler.covered.contains(at)) pending.push_back(handler.target);
    }
  }
  return false;
}

}  // namespace jdump::j9
