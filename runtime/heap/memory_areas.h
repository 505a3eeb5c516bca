#pragma once

#include "runtime/native/malloc_regions.h"
#include "runtime/native/process_size.h"

namespace jdump::runtime {

/// A process's memory, by what it is for. No two of these overlap.
struct MemoryMap {
  MemoryMap(const spi::Process& process, const spi::Jvm& jvm, const spi::VmMemory& ofVm,
            std::span<const JavaThread> threads);

  ResidentPages resident;
  ProcessRanges ranges;
  std::vector<spi::AddressRange> stacks;
  std::vector<spi::AddressRange> code;
  std::vector<MallocRegion> malloc;
  std::vector<spi::AddressRange> other;
};

/// Adds the areas that the VM and the JDK count, to a MemoryUse that has the results of a trace.
void addCountedAreas(const spi::Jvm& jvm, spi::VmMemory ofVm, spi::Gaps& gaps, MemoryUse& use);
/// Adds the other areas and the process's size, and gives each area its resident part. The
/// allocator must be there already.
void addResidentSizes(const spi::Process& process, const spi::Jvm& jvm, const MemoryMap& map,
                      spi::Gaps& gaps, MemoryUse& use);

}  // namespace jdump::runtime
