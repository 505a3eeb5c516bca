#pragma once

#include "hotspot/vm/cpu.h"
#include "hotspot/vm/release_rules.h"
#include "hotspot/vm/vm_flags.h"
#include "hotspot/vm/vm_tables.h"
#include "spi/process.h"

namespace jdump::hotspot {

/// What every part of the reader needs.
struct Vm : backend::NonCopyable {
  Vm(const spi::Process& dumped, const spi::Module& library, const Cpu& processor)
      : process(dumped), libjvm(library), cpu(processor) {}

  const spi::Process& process;
  const spi::Module& libjvm;
  const Cpu& cpu;
  const spi::Memory& memory = process.memory();
  spi::Gaps& gaps = process.gapLog();
  const VmTables tables{memory, libjvm};
  const VmFlags flags{memory, tables};
  const ReleaseRules rules{memory, tables, flags, {libjvm.facts().base, libjvm.facts().end}};
  const FrameSlots slots = cpu.frameSlots(rules);
  const Member anchoredSp = tables.member("JavaFrameAnchor::_last_Java_sp");
  const Member anchoredPc = tables.member("JavaFrameAnchor::_last_Java_pc");
  const Member anchoredFp = tables.member("JavaFrameAnchor::_last_Java_fp");
};

}  // namespace jdump::hotspot
