#pragma once

#include <optional>

#include "spi/objects.h"

namespace jdump::javalib {

/// The java.lang.Module of a java.lang.Class; none before JDK 9.
std::optional<spi::Object> moduleOf(const spi::Object& mirror);
/// None for an unnamed module.
std::optional<JavaModule> describeModule(const spi::Object& module);

}  // namespace jdump::javalib
