#include "spi/x86_64_registers.h"

#include <algorithm>

#include "readers/cpu/architectures.h"
#include "readers/cpu/x86_64/instructions.h"

namespace jdump::readers {

namespace {

/// Where some registers are in a thread's status note.
enum class StatusSlot {
  R10 = 7,
  Rax = 10,
  Rdx = 12,
  Rsi = 13,
  Rdi = 14,
  OriginalRax = 15,
  FsBase = 21
};

std::uint64_t valueOf(const ImageThread& thread, StatusSlot slot) {
  return thread.registers.at(static_cast<std::size_t>(slot)).value;
}

std::optional<spi::SystemCall> systemCall(const spi::Memory& /*memory*/,
                                          const ImageThread& thread) {
  const std::uint64_t number = valueOf(thread, StatusSlot::OriginalRax);
  if (static_cast<std::int64_t>(number) < 0) return std::nullopt;
  // The result is EINTR, or one of the codes with which the kernel would restart the call.
  const auto error = -static_cast<std::int64_t>(valueOf(thread, StatusSlot::Rax));
  return spi::SystemCall{number,
                         {valueOf(thread, StatusSlot::Rdi), valueOf(thread, StatusSlot::Rsi),
                          valueOf(thread, StatusSlot::Rdx), valueOf(thread, StatusSlot::R10)},
                         error == 4 || (error >= 512 && error <= 516)};
}

Address threadPointer(const ImageThread& thread) { return valueOf(thread, StatusSlot::FsBase); }

// A call is 0xe8 and a distance, or 0xff with 2 in the middle of the next byte and up to five more.
bool followsCall(const spi::Memory& memory, Address address) {
  constexpr std::array<Address, 5> kIndirectLengths{2, 3, 4, 6, 7};
  const auto isIndirect = [&](Address length) {
    return (memory.tryUnsigned(address - length, 2).value_or(0) & 0x38ff) == 0x10ff;
  };
  return memory.tryUnsigned(address - 5, 1) == 0xe8U ||
         std::any_of(kIndirectLengths.begin(), kIndirectLengths.end(), isIndirect);
}

}  // namespace

const spi::Architecture& x8664Architecture() {
  using namespace spi::x86_64;
  using namespace std::string_view_literals;
  static constexpr std::array<spi::Architecture::RegisterSlot, 23> kStatusRegisters{{
      {"r15", R15},   {"r14", R14}, {"r13", R13}, {"r12", R12},     {"rbp", Rbp},    {"rbx", Rbx},
      {"r11", R11},   {"r10", R10}, {"r9", R9},   {"r8", R8},       {"rax", Rax},    {"rcx", Rcx},
      {"rdx", Rdx},   {"rsi", Rsi}, {"rdi", Rdi}, {"orig_rax", {}}, {"rip", Rip},    {"cs", {}},
      {"rflags", {}}, {"rsp", Rsp}, {"ss", {}},   {"fs_base", {}},  {"gs_base", {}},
  }};
  static constexpr std::array<std::size_t, 6> kCalleeSaved{Rbx, Rbp, R12, R13, R14, R15};
  static constexpr std::array<std::size_t, 17> kInSignalFrame{
      R8, R9, R10, R11, R12, R13, R14, R15, Rdi, Rsi, Rbp, Rbx, Rdx, Rax, Rcx, Rsp, Rip};
  static constexpr spi::Architecture kArchitecture{
      .name = kName,
      .elfMachine = 62,
      .statusRegisters = kStatusRegisters,
      .noteRegisters = {},
      .pc = Rip,
      .sp = Rsp,
      .fp = Rbp,
      .linkRegister = {},
      .calleeSaved = kCalleeSaved,
      // mov rax, 15; syscall
      .signalFrame = {"\x48\xc7\xc0\x0f\0\0\0\x0f\x05"sv, 304, 40, kInSignalFrame},
      .futexCall = 202,
      .restartCall = 219,
      .threadRecordIsBelowPointer = false,
      .systemCall = systemCall,
      .threadPointer = threadPointer,
      .signatureBits = [](const ImageThread& /*thread*/) { return Address{0}; },
      .followsCall = followsCall,
      .followCode =
          [](const auto& walk) { return followCode(kArchitecture, x86_64::simulate, walk); },
  };
  return kArchitecture;
}

}  // namespace jdump::readers
