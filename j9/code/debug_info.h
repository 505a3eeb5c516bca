#pragma once

#include <cstdint>
#include <vector>

#include "j9/vm/vm.h"
#include "javalib/classfile/locals.h"

// The two tables of a J9MethodDebugInfo, in which each entry is a step from the one before.
namespace jdump::j9 {

struct LineStart {
  std::uint16_t bci = 0;
  std::uint16_t line = 0;

  friend bool operator==(LineStart, LineStart) = default;
};

/// In the order of their bytecodes.
std::vector<LineStart> readLines(const spi::Memory& memory, Address info);
std::vector<javalib::Variables::Scoped> readVariables(const Vm& vm, Address info);

}  // namespace jdump::j9
