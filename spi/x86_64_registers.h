#pragma once

#include <cstddef>
#include <string_view>

namespace jdump::spi::x86_64 {

constexpr std::string_view kName = "x86_64";

/// DWARF's register numbers.
enum Register : std::size_t {
  Rax,
  Rdx,
  Rcx,
  Rbx,
  Rsi,
  Rdi,
  Rbp,
  Rsp,
  R8,
  R9,
  R10,
  R11,
  R12,
  R13,
  R14,
  R15,
  Rip,
};

}  // namespace jdump::spi::x86_64
