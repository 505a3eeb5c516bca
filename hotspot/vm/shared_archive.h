#pragma once

#include "hotspot/vm/vm.h"

namespace jdump::hotspot {

/// Lets the CDS archive's file stand in for pages that the core lacks. Throws if pages are lacking
/// and the very same archive is not at hand, since most classes' names are in it.
void attachSharedArchives(const Vm& vm, spi::Process& process);

}  // namespace jdump::hotspot
