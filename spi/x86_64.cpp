#include "spi/x86_64.h"

#include "spi/architecture.h"

namespace jdump::spi {

const Architecture& x8664() {
  using namespace x86_64;
  static constexpr std::array<Architecture::RegisterSlot, 23> kStatusRegisters{{
      {"r15", R15},   {"r14", R14}, {"r13", R13}, {"r12", R12},     {"rbp", Rbp},    {"rbx", Rbx},
      {"r11", R11},   {"r10", R10}, {"r9", R9},   {"r8", R8},       {"rax", Rax},    {"rcx", Rcx},
      {"rdx", Rdx},   {"rsi", Rsi}, {"rdi", Rdi}, {"orig_rax", {}}, {"rip", Rip},    {"cs", {}},
      {"rflags", {}}, {"rsp", Rsp}, {"ss", {}},   {"fs_base", {}},  {"gs_base", {}},
  }};
  static constexpr std::array<std::size_t, 6> kCalleeSaved{Rbx, Rbp, R12, R13, R14, R15};
  static constexpr Architecture kArchitecture{
      .name = "x86_64",
      .elfMachine = 62,
      .statusRegisters = kStatusRegisters,
      .pc = Rip,
      .sp = Rsp,
      .fp = Rbp,
      .calleeSaved = kCalleeSaved,
      .signalInfoOffset = 304,
  };
  return kArchitecture;
}

}  // namespace jdump::spi
