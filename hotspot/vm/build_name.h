#pragma once

#include <optional>
#include <string>

#include "spi/process.h"

namespace jdump::hotspot {

/// The VM's version and vendor, for telling a person which libjvm to find. It needs none of
/// libjvm's read-only pages, and so none of the VM's tables.
std::optional<std::string> findBuildName(const spi::Memory& memory, const ImageModule& libjvm);

}  // namespace jdump::hotspot
