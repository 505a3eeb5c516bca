#pragma once

#include <span>

#include "jdump/crash.h"

// What the instruction at a crash's pc did. `code` begins there. Each gives none for what is no
// instruction.
namespace jdump::runtime {

std::optional<FaultingInstruction> decodeX86(std::span<const std::byte> code, const Crash& crash,
                                             bool is64Bit);
std::optional<FaultingInstruction> decodeAarch64(std::span<const std::byte> code,
                                                 const Crash& crash);

inline std::optional<std::uint64_t> registerNamed(const Crash& crash, std::string_view name) {
  for (const Register& each : crash.registers) {
    if (each.name == name) return each.value;
  }
  return std::nullopt;
}

}  // namespace jdump::runtime
