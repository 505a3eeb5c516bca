#pragma once

#include <cstdint>
#include <vector>

#include "hotspot/vm/vm.h"
#include "javalib/classfile/synchronized_blocks.h"

// The tables that a ConstMethod keeps at its end.
namespace jdump::hotspot {

std::vector<javalib::ExceptionHandler> readExceptionHandlers(const Vm& vm, Address constMethod);

struct LocalScope {
  spi::AddressRange bytecodes;
  std::uint16_t slot = 0;
  // Indexes into the constant pool.
  std::uint16_t name = 0;
  std::uint16_t descriptor = 0;
};

std::vector<LocalScope> readLocalScopes(const Vm& vm, Address constMethod);

}  // namespace jdump::hotspot
