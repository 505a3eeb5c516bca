#pragma once

#include "hotspot/vm/cpu.h"

namespace jdump::hotspot::x86_64 {

/// See Cpu::followCode.
bool followCode(const spi::Memory& memory, const spi::Registers& registers, spi::AddressRange code,
                const std::function<bool(const CodeExit&)>& visit);

}  // namespace jdump::hotspot::x86_64
