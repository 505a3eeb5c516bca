#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "jdump/result.h"
#include "spi/x86_64_registers.h"

// The frames that the VM builds in assembly language, which the DDR blob omits.

namespace jdump::j9::x86_64 {

// The frame with which the VM's glue takes a call into Java.
constexpr Address kFramePointerInGlue = 8;
constexpr Address kLargestGlueFrame = 4096;
constexpr std::array<std::size_t, 5> kPushedByGlue{
    spi::x86_64::Rbx, spi::x86_64::R12, spi::x86_64::R13, spi::x86_64::R14, spi::x86_64::R15};

// The words that lie between a resolve frame and the compiled frame that it stopped.
constexpr std::int64_t kArgumentRegisters = 4;
constexpr std::int64_t kDataResolveWords = 35;
constexpr std::int64_t kStaticResolveWords = 1;
constexpr std::int64_t kVirtualResolveWords = kArgumentRegisters + 2;
constexpr std::int64_t kRecompilationWords = kArgumentRegisters + 9;

}  // namespace jdump::j9::x86_64
