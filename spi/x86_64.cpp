#include "spi/x86_64.h"

#include <algorithm>

#include "spi/architecture.h"

namespace jdump::spi {

namespace {

/// Where some registers are in a thread's status note.
enum class StatusSlot { R10 = 7, Rdx = 12, Rsi = 13, Rdi = 14, OriginalRax = 15, FsBase = 21 };

std::uint64_t valueOf(const ImageThread& thread, StatusSlot slot) {
  return thread.registers.at(static_cast<std::size_t>(slot)).value;
}

std::optional<SystemCall> systemCall(const ImageThread& thread) {
  const std::uint64_t number = valueOf(thread, StatusSlot::OriginalRax);
  if (static_cast<std::int64_t>(number) < 0) return std::nullopt;
  return SystemCall{number,
                    {valueOf(thread, StatusSlot::Rdi), valueOf(thread, StatusSlot::Rsi),
                     valueOf(thread, StatusSlot::Rdx), valueOf(thread, StatusSlot::R10)}};
}

AddressRange threadRecord(const ImageThread& thread) {
  constexpr Address kSize = 2304;
  return {valueOf(thread, StatusSlot::FsBase), valueOf(thread, StatusSlot::FsBase) + kSize};
}

// A call is 0xe8 and a distance, or 0xff with 2 in the middle of the next byte and up to five more.
bool followsCall(const Memory& memory, Address address) {
  constexpr std::array<Address, 5> kIndirectLengths{2, 3, 4, 6, 7};
  const auto isIndirect = [&](Address length) {
    return (memory.tryUnsigned(address - length, 2).value_or(0) & 0x38ff) == 0x10ff;
  };
  return memory.tryUnsigned(address - 5, 1) == 0xe8U ||
         std::any_of(kIndirectLengths.begin(), kIndirectLengths.end(), isIndirect);
}

}  // namespace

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
      .futexCall = 202,
      .systemCall = systemCall,
      .threadRecord = threadRecord,
      .followsCall = followsCall,
  };
  return kArchitecture;
}

}  // namespace jdump::spi
