#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <vector>

namespace jdump::spi {

/// What one bytecode does to the flow of control and to the locals.
struct Instruction {
  /// As in a class file, if that has the instruction.
  std::uint8_t opcode = 0;
  /// These two are bytecode indexes. There is no next one after a return, a throw or a jump.
  std::optional<std::size_t> next = {};
  std::vector<std::size_t> jumps = {};
  /// These two are slots.
  std::optional<std::size_t> loadsReference = {};
  std::optional<std::size_t> stores = {};
  /// A long or a double fills the next slot too.
  bool storesTwoSlots = false;
  bool storesReference = false;
};

/// A method's bytecodes, in whatever way its VM has rewritten them.
struct MethodCode {
  /// Takes a bytecode index. May throw Failure.
  std::function<Instruction(std::size_t)> instructionAt;
  /// Where its exception handlers begin.
  std::vector<std::size_t> handlers;
};

}  // namespace jdump::spi
